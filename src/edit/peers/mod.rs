//! The Go side of replacing a field: writers set both, readers prefer the peer, and in the end the old
//! field's code goes.

mod encoding;
mod fallbacks;
mod gap;
mod gaps;
mod known;
mod merges;
mod migration;
mod outdated;
mod ownership;
mod presence;
mod readers;
mod users;
mod uses;
mod widening;
mod writers;

use anyhow::Result;

pub use self::encoding::{DURATION_PACKAGE, TIMESTAMP_PACKAGE};
pub use self::gap::{Gap, Side};
use self::gaps::Stage;
pub use self::migration::{Container, Migration};
pub use self::users::Users;
use super::go::EditedFiles;
use super::go::tidy::Tidier;
use crate::base::allow::Allow;
use crate::base::fix::Patch;

/// Each round of removals uncovers one more level of fallbacks, or one more link of a chain of variables.
const MOST_ROUNDS: usize = 40;

/// Drops the gaps that are to stay, given the allow comments.
type Choose<'c> = &'c dyn Fn(&mut Vec<Gap>, &[Allow]);

impl Users<'_> {
    /// Also returns the allow comments of the files that were examined.
    pub fn gaps(&self) -> Result<(Vec<Gap>, Vec<Allow>)> {
        self.gaps_at(Stage::Both)
    }

    fn gaps_at(&self, stage: Stage) -> Result<(Vec<Gap>, Vec<Allow>)> {
        let allows: Vec<Allow> = self.allows()?;
        Ok((self.examine(|functions, ownership| gaps::find(functions, ownership, stage, &allows))?, allows))
    }

    /// Closes the gaps that `choose` keeps, and returns those.
    pub fn migrate(&mut self, edited: &mut EditedFiles, choose: Choose<'_>) -> Result<Vec<Gap>> {
        self.close_gaps(edited, Stage::Both, choose)
    }

    /// Readers go first, as a writer may repeat an expression that has a read in it.
    fn close_gaps(&mut self, edited: &mut EditedFiles, stage: Stage, choose: Choose<'_>) -> Result<Vec<Gap>> {
        let mut closed: Vec<Gap> = Vec::new();
        for side in [Side::Reader, Side::Writer] {
            self.follow(edited);
            let (mut gaps, allows) = self.gaps_at(stage)?;
            choose(&mut gaps, &allows);
            gaps.retain(|gap| gap.side == side && gap.patch.is_ok());
            edited.apply(gaps.iter().filter_map(|gap| gap.patch.as_ref().ok()))?;
            closed.extend(gaps);
        }
        self.follow(edited);
        Ok(closed)
    }

    /// Moves the code that knows only the old fields to their peers, and then takes the old fields out.
    pub fn retire(&mut self, edited: &mut EditedFiles) -> Result<()> {
        self.close_gaps(edited, Stage::Retiring, &|_, _| {})?;
        let tidier: Tidier =
            self.examine(|functions, _| Tidier::of(functions.iter().map(|function| &function.body)))?;
        for _ in 0..MOST_ROUNDS {
            let removals: Vec<Patch> =
                self.examine(|functions, _| functions.iter().flat_map(fallbacks::patches).collect())?;
            if !edited.apply(&removals)? {
                let freed: Vec<Patch> =
                    self.in_edited(edited, |body, edited_ranges| tidier.patches(body, edited_ranges))?;
                if !edited.apply(&freed)? {
                    break;
                }
            }
            self.follow(edited);
        }
        Ok(())
    }
}
