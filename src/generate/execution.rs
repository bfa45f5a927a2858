//! Compiles and runs the units that are not proven, and keeps one that fails from stopping the others.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::base::Base;
use super::batch::{Batch, Unit};
use super::compile::Compilers;
use super::output::{self, Output};
use super::plugins::{Fault, Runners};
use super::schema_change::{self, SchemaChanges};
use super::{all_or_first_error, copy_of};
use crate::base::limits;
use crate::targets::{Plugin, Unmanaged};

pub struct Execution<'a> {
    pub base: &'a Base<'a>,
    pub compilers: &'a Compilers<'a>,
    pub runners: &'a Runners<'a>,
}

pub struct Ran<'a, Outputs> {
    pub outputs: Outputs,
    pub failures: Vec<Failure<'a>>,
}

/// A plugin that only a header names could not do its part. That may be the recipe's fault.
pub struct Failure<'a> {
    pub unit: &'a Unit<'a>,
    plugin: &'a Plugin,
    fault: Fault,
}

impl Execution<'_> {
    /// `stale` has the units of each target, and the result the outputs of each.
    pub fn run<'a>(&self, stale: &'a [Vec<Unit<'a>>]) -> Result<Ran<'a, Vec<Vec<Output<'a>>>>> {
        let groups = stale
            .iter()
            .enumerate()
            .flat_map(|(index, units)| Batch::groups(units).into_iter().map(move |group| (index, group)));
        let groups: Vec<(usize, Vec<&Unit<'_>>)> = groups.collect();
        let mut all = Ran { outputs: Vec::from_iter(stale.iter().map(|_| Vec::new())), failures: Vec::new() };
        if groups.is_empty() {
            return Ok(all);
        }
        // A thread mostly waits for its plugins, so with twice as many the next batch compiles meanwhile.
        let threads = groups.len().min(2 * rayon::current_num_threads());
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(limits::STACK_BYTES).build()?;
        let results = pool.install(|| all_or_first_error(&groups, |(_, units)| self.run_group(units)))?;
        for ((index, _), ran) in groups.iter().zip(results) {
            all.outputs[*index].extend(ran.outputs);
            all.failures.extend(ran.failures);
        }
        Ok(all)
    }

    /// Discovered files may never have been compiled together, so after a failure each is tried alone.
    fn run_group<'a>(&self, units: &[&'a Unit<'a>]) -> Result<Ran<'a, Vec<Output<'a>>>> {
        let together = self.run_together(units);
        let is_discovered = units.iter().any(|unit| unit.inputs.target.evidence.is_some());
        let is_unclear =
            |ran: &Ran<'_, _>| ran.failures.iter().any(|failure| matches!(failure.fault, Fault::Failed(_)));
        if units.len() == 1 || !is_discovered || together.as_ref().is_ok_and(|ran| !is_unclear(ran)) {
            return together;
        }
        let mut all = Ran { outputs: Vec::new(), failures: Vec::new() };
        for unit in units {
            let ran = self.run_together(&[unit])?;
            all.outputs.extend(ran.outputs);
            all.failures.extend(ran.failures);
        }
        Ok(all)
    }

    fn run_together<'a>(&self, units: &[&'a Unit<'a>]) -> Result<Ran<'a, Vec<Output<'a>>>> {
        let (mut responses, mut failures) = (Vec::new(), Vec::new());
        let Some(batch) = Batch::of(units) else { return Ok(Ran { outputs: Vec::new(), failures }) };
        let request = self.compilers.compile(&batch)?;
        for (plugin, outcome) in self.runners.run(&batch, &request)? {
            match outcome {
                Ok(files) => responses.push((plugin, files)),
                Err(fault) if plugin.inferred.plugin => {
                    failures.extend(units.iter().map(|unit| Failure { unit, plugin, fault: fault.clone() }));
                }
                Err(Fault::Failed(error) | Fault::Unusable(error) | Fault::Unbuilt(error)) => {
                    bail!(copy_of(&error))
                }
            }
        }
        let mut outputs = output::assemble(responses, units)?;
        schema_change::compare(&mut outputs, &batch, &request);
        Ok(Ran { outputs, failures })
    }

    /// The outputs that the failures leave alone. A failure that a change of the schema may explain is an error.
    pub fn excuse(&self, failures: &[Failure<'_>], changes: &SchemaChanges) -> Result<Vec<Unmanaged>> {
        let is_as_committed = |path: &Utf8Path| self.base.bytes(path) == self.base.now.files.bytes(path).ok();
        let mut left_alone: Vec<Unmanaged> = Vec::new();
        for Failure { unit, plugin, fault } in failures {
            let outputs = unit.files().flat_map(|input| unit.inputs.target.known_outputs(input.file.path()));
            let outputs: Vec<&Utf8PathBuf> =
                outputs.filter(|(generator, _)| generator == plugin.header()).map(|(_, path)| path).collect();
            let is_settled =
                || !changes.reach(unit) && unit.files().all(|input| is_as_committed(input.file.path()));
            let reason = match fault {
                Fault::Unusable(_) => {
                    format!(
                        "Go cannot fetch or compile {} {}",
                        plugin.name,
                        plugin.version().unwrap_or_default()
                    )
                }
                Fault::Failed(error) if is_settled() => {
                    error.root_cause().to_string().split_whitespace().collect::<Vec<_>>().join(" ")
                }
                Fault::Failed(error) | Fault::Unbuilt(error) => bail!(copy_of(error)),
            };
            left_alone.extend(
                outputs.into_iter().map(|path| Unmanaged { path: path.clone(), reason: reason.clone() }),
            );
        }
        Ok(left_alone)
    }
}
