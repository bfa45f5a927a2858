//! Takes units to finished outputs, and keeps one that fails from stopping the others.

use std::sync::Arc;

use anyhow::{Result, bail};
use camino::Utf8Path;
use rayon::prelude::*;

use super::all_or_first_error;
use super::compile::Compilers;
use super::copy_of;
use super::input::batch::{Batch, Unit};
use super::output::descriptions;
use super::output::descriptor_change;
use super::output::files::{self, Output};
use super::output::layout;
use super::output::steps::Steps;
use super::plugin::runners::{Fault, Runners};
use crate::base::limits;
use crate::targets::Plugin;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Execution<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub compilers: &'a Compilers<'a>,
    pub runners: &'a Runners<'a>,
    pub steps: &'a Steps<'a>,
}

pub struct Ran<'a, Outputs> {
    pub outputs: Outputs,
    pub failures: Vec<Failure<'a>>,
}

/// A plugin that is optional, or that only a header names, could not do its part.
pub struct Failure<'a> {
    pub unit: &'a Unit<'a>,
    pub plugin: &'a Plugin,
    pub fault: Fault,
}

impl Execution<'_> {
    pub fn base(&self) -> Option<&Workspace> {
        self.workspace.base(self.toolchain)
    }

    pub fn committed(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        self.base()?.files.bytes(path).ok()
    }

    /// `units` has those of each target, and the result the outputs of each.
    pub fn run<'a>(&self, units: &'a [Vec<Unit<'a>>]) -> Result<Ran<'a, Vec<Vec<Output<'a>>>>> {
        let groups = units
            .iter()
            .enumerate()
            .flat_map(|(index, units)| Batch::groups(units).into_iter().map(move |group| (index, group)));
        let groups: Vec<(usize, Vec<&Unit<'_>>)> = groups.collect();
        let mut all = Ran { outputs: Vec::from_iter(units.iter().map(|_| Vec::new())), failures: Vec::new() };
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
        let reworked: Vec<Result<()>> =
            all.outputs.par_iter_mut().flatten().map(|it| self.steps.apply(it)).collect();
        reworked.into_iter().collect::<Result<()>>()?;
        layout::finish(&mut all.outputs, |path| self.committed(path));
        Ok(all)
    }

    /// Discovered files may never have been compiled together, so after a failure each is tried alone.
    fn run_group<'a>(&self, units: &[&'a Unit<'a>]) -> Result<Ran<'a, Vec<Output<'a>>>> {
        let together = self.run_together(units);
        let is_discovered = units.iter().any(|unit| unit.inputs.target.is_discovered());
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
        let mut fail = |plugin: &'a Plugin, fault: Fault| {
            failures.extend(units.iter().map(|unit| Failure { unit, plugin, fault: fault.clone() }));
        };
        let request = match self.compilers.compile(&batch) {
            Err(error) if batch.target.is_optional() => {
                let fault = Fault::Failed(Arc::new(error));
                batch.target.plugins.iter().for_each(|plugin| fail(plugin, fault.clone()));
                return Ok(Ran { outputs: Vec::new(), failures });
            }
            compiled => compiled?,
        };
        for (plugin, outcome) in self.runners.run(&batch, &request)? {
            match outcome {
                Ok(files) => responses.push((plugin, files)),
                Err(fault) if plugin.inferred.plugin || plugin.is_optional => fail(plugin, fault),
                Err(fault) => bail!(copy_of(fault.error())),
            }
        }
        let mut outputs = files::assemble(responses, units)?;
        for output in outputs.iter_mut().filter(|output| output.is_lost()) {
            output.stand_in = self.committed(&output.file.path);
        }
        descriptions::keep(&mut outputs, &request);
        descriptor_change::compare(&mut outputs, &batch, &request);
        Ok(Ran { outputs, failures })
    }
}
