//! The Go side of replacing a field: writers set both, readers prefer the peer, and in the end the old
//! field's code goes.

mod encoding;
mod fallbacks;
mod gaps;
mod known;
mod leftovers;
mod migration;
mod readers;
mod users;
mod uses;
mod writers;

use anyhow::Result;

pub use self::encoding::{DURATION_PACKAGE, TIMESTAMP_PACKAGE};
use self::gaps::Bridges;
pub use self::gaps::{Gap, Side};
pub use self::leftovers::Leftover;
pub use self::migration::{Container, Migration, has_presence};
pub use self::users::Users;
use super::go::{EditedFiles, tidy};
use crate::base::allow::Allow;
use crate::base::fix::Patch;

/// Each round of removals can uncover one more level of nested fallbacks.
const MOST_ROUNDS: usize = 8;

impl Users<'_> {
    /// Also returns the allow comments of the files that were examined.
    pub fn gaps(&self) -> Result<(Vec<Gap>, Vec<Allow>)> {
        self.gaps_with(Bridges::Count)
    }

    fn gaps_with(&self, bridges: Bridges) -> Result<(Vec<Gap>, Vec<Allow>)> {
        Ok((self.examine(|functions| gaps::find(functions, bridges))?, self.allows()?))
    }

    /// Closes the gaps that `choose` keeps.
    pub fn migrate(
        &mut self,
        edited: &mut EditedFiles,
        choose: &dyn Fn(&mut Vec<Gap>, &[Allow]),
    ) -> Result<()> {
        self.close_gaps(edited, Bridges::Count, choose)
    }

    /// Readers go first, as a writer may repeat an expression that has a read in it.
    fn close_gaps(
        &mut self,
        edited: &mut EditedFiles,
        bridges: Bridges,
        choose: &dyn Fn(&mut Vec<Gap>, &[Allow]),
    ) -> Result<()> {
        for side in [Side::Reader, Side::Writer] {
            self.follow(edited);
            let (mut gaps, allows) = self.gaps_with(bridges)?;
            choose(&mut gaps, &allows);
            edited.apply(
                gaps.iter().filter(|gap| gap.side == side).filter_map(|gap| gap.patch.as_ref().ok()),
            )?;
        }
        self.follow(edited);
        Ok(())
    }

    /// Moves the code that knows only the old fields to their peers, and then takes the old fields out.
    pub fn retire(&mut self, edited: &mut EditedFiles) -> Result<()> {
        self.close_gaps(edited, Bridges::Ignore, &|_, _| {})?;
        for _ in 0..MOST_ROUNDS {
            let patches: Vec<Patch> =
                self.examine(|functions| functions.iter().flat_map(fallbacks::patches).collect())?;
            if !edited.apply_then(&patches, tidy::after_removal)? {
                break;
            }
            self.follow(edited);
        }
        Ok(())
    }

    pub fn leftovers(&self) -> Result<Vec<Leftover>> {
        self.examine(|functions| leftovers::find(functions, self.migrations))
    }
}
