//! The step that looks at the Go servers of each service that has gained an RPC.

use super::{Run, rules_for};
use crate::rules::Check;
use crate::schema::history::pairs;
use crate::schema::{Method, ProtoFile, Schema, Service};
use crate::workspace::Base;

impl Run<'_> {
    pub fn new_rpcs(&mut self, schema: &Schema, base: &Base) {
        let rules = rules_for(|check| if let Check::Server(check) = check { Some(check) } else { None });
        let new: Vec<(&ProtoFile, &Service)> = services(schema);
        if !self.is_any_on(&rules) || new.is_empty() || self.workspace.inventory().go_files.is_empty() {
            return;
        }
        let old: Vec<(&ProtoFile, &Service)> = services(base.schema());
        for (&(_, old), &(file, new)) in pairs(&old, &new, |(file, service)| (service.name.as_str(), file)) {
            let is_old = |rpc: &Method| old.methods.iter().any(|known| known.name == rpc.name);
            // With no old RPC left, nothing shows that a server was complete.
            if new.methods.iter().all(is_old) || !new.methods.iter().any(is_old) {
                continue;
            }
            match self.workspace.servers_of(schema, file, new, self.toolchain) {
                Ok(servers) => {
                    for (rule, check) in &rules {
                        self.record(
                            rule,
                            servers.iter().flat_map(|server| check(server, old, file)).collect(),
                        );
                    }
                }
                Err(problem) => {
                    self.note(format!("not searched for the servers of `{}`: {problem:#}", new.name))
                }
            }
        }
    }
}

fn services(schema: &Schema) -> Vec<(&ProtoFile, &Service)> {
    schema.files().flat_map(|file| file.services.iter().map(move |service| (file, service))).collect()
}
