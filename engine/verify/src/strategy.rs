//! The generator as a proptest strategy.

use std::fmt;

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::generate::{Generator, Tape};
use crate::shrink::Shrinker;

/// How many tapes may lead to a contradiction before one gives a program.
const ATTEMPTS: usize = 1000;

impl fmt::Debug for Generator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("programs")
    }
}

/// Gives the text of valid modules, which shrink as IR.
impl Strategy for Generator<'_> {
    type Tree = Shrinker;
    type Value = String;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut rng = Tape::seeded(any::<u64>().new_tree(runner)?.current());
        let case = (0..ATTEMPTS).find_map(|_| self.any(&mut Tape::seeded(rng.bits())));
        case.map(|case| Shrinker::new(case.module))
            .ok_or_else(|| "no valid program fits these rules".into())
    }
}
