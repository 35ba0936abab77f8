//! Comparing two modules from Rust, as `rewarp equiv` does.

use std::fmt;

use rewarp_verify::equiv::{Options, Verdict, compare};

use super::targets;
use crate::{Error, Rules};

/// The settings of [`Rules::equiv`].
#[derive(Clone, Copy, Debug, Default)]
pub struct EquivOptions(Options);

impl EquivOptions {
    /// Chooses other inputs.
    pub fn seed(self, seed: u64) -> Self {
        Self(self.0.seed(seed))
    }

    /// Assumes that pointer arguments never overlap, as a software pipeliner does.
    pub fn no_alias(self) -> Self {
        Self(self.0.aliasing(false))
    }
}

/// Whether one module computes what another does. Each case holds the report that `rewarp equiv` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "two modules that differ are no error"]
pub enum Equivalence {
    /// Results or stores were compared, and none differed.
    Same(String),
    /// The report has an input on which they differ.
    Different(String),
    /// The report says why neither could be shown.
    Undecided(String),
}

impl Equivalence {
    /// Were they shown to be the same? Undecided is not.
    pub fn is_same(&self) -> bool {
        matches!(self, Self::Same(_))
    }
}

impl fmt::Display for Equivalence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Same(report) | Self::Different(report) | Self::Undecided(report)) = self;
        f.write_str(report)
    }
}

impl Rules {
    /// Runs two modules, each given as a name and MLIR text, on the same inputs. `after` may be more
    /// defined than `before`, never less. These rules give their declarations, and are not run.
    ///
    /// ```
    /// use rewarp::{EquivOptions, Equivalence, Rules};
    ///
    /// let add = "func.func @f(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }";
    /// let multiply = add.replace("addi", "muli");
    /// let rules = Rules::default();
    /// let found = rules.equiv(("a", add), ("b", &multiply), EquivOptions::default())?;
    /// assert!(matches!(found, Equivalence::Different(_)));
    /// # Ok::<(), rewarp::Error>(())
    /// ```
    pub fn equiv(
        &self,
        before: (&str, &str),
        after: (&str, &str),
        options: EquivOptions,
    ) -> Result<Equivalence, Error> {
        let (before, after) =
            (self.parse_text(before.0, before.1)?, self.parse_text(after.0, after.1)?);
        let verdict = compare(&before, &after, targets::layouts(), &options.0);
        let report = verdict.to_string();
        Ok(match verdict {
            Verdict::Same(_) => Equivalence::Same(report),
            Verdict::Different(_) => Equivalence::Different(report),
            Verdict::Undecided(_) => Equivalence::Undecided(report),
        })
    }
}
