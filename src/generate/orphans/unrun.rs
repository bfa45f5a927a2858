//! Names what a plugin that is absent, or that failed, leaves unchecked.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use crate::base::problem::Problem;
use crate::generate::copy_of;
use crate::generate::execution::{Execution, Failure};
use crate::generate::plan::{Plan, UncheckedPlugin};
use crate::generate::plugin::runners::Fault;
use crate::targets::{Plugin, Target, Unmanaged};

pub fn name_absent(targets: &[Target], execution: Execution<'_>, plan: &mut Plan) {
    for (target, plugin) in
        targets.iter().flat_map(|target| target.plugins.iter().map(move |it| (target, it)))
    {
        if let Some(problem) = execution.runners.absence(plugin) {
            name(plugin, problem, plan);
            let outputs = outputs_of(target, plugin, target.files.iter().cloned());
            plan.left_alone
                .extend(outputs.into_iter().map(|path| Unmanaged { path, reason: problem.to_string() }));
        }
    }
}

/// A failure on a schema that differs from the base's may be a mistake in it, and is an error.
pub fn name_failed(failures: &[Failure<'_>], execution: Execution<'_>, plan: &mut Plan) -> Result<()> {
    for Failure { unit, plugin, fault } in failures {
        let sources = || unit.files().map(|input| input.file.path().to_owned());
        let outputs = outputs_of(unit.inputs.target, plugin, sources());
        let is_as_committed =
            |path: Utf8PathBuf| execution.committed(&path) == execution.workspace.files.bytes(&path).ok();
        let reason = match fault {
            Fault::Unusable(_) => format!("Go cannot fetch or compile {plugin}"),
            Fault::Failed(error) | Fault::Unbuilt(error) if plugin.is_optional => one_line(error),
            Fault::Failed(error) if sources().all(is_as_committed) => one_line(error),
            Fault::Failed(error) | Fault::Unbuilt(error) => bail!(copy_of(error)),
        };
        if plugin.is_optional || outputs.is_empty() {
            let cure = copy_of(fault.error()).help.unwrap_or_default();
            name(plugin, &Problem::new(reason.clone()).help(cure), plan);
        }
        plan.left_alone.extend(outputs.into_iter().map(|path| Unmanaged { path, reason: reason.clone() }));
    }
    Ok(())
}

/// Once for each plugin and folder.
pub fn name(plugin: &Plugin, problem: &Problem, plan: &mut Plan) {
    if plan.unchecked_plugins.iter().all(|named| (&named.name, &named.out) != (&plugin.name, &plugin.out)) {
        plan.unchecked_plugins.push(UncheckedPlugin {
            name: plugin.name.clone(),
            out: plugin.out.clone(),
            reason: problem.to_string(),
            cure: problem.help.clone().unwrap_or_default(),
        });
    }
}

fn outputs_of(
    target: &Target,
    plugin: &Plugin,
    sources: impl Iterator<Item = Utf8PathBuf>,
) -> Vec<Utf8PathBuf> {
    let mut outputs: Vec<Utf8PathBuf> = Vec::new();
    for source in sources {
        let own = target.known_outputs(&source).filter(|(generator, _)| generator == plugin.header());
        outputs.extend(own.map(|(_, path)| path.clone()));
    }
    outputs
}

fn one_line(error: &anyhow::Error) -> String {
    error.root_cause().to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
