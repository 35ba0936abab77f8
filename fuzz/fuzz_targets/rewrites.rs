//! Rules end, and give valid IR that computes the same, on any program that the generator makes.
//!
//! `REWARP_FUZZ_RULES` names the rule files or packs, separated by commas.

#![no_main]

use std::sync::LazyLock;

use rewarp::{Error, Rules};

type Target = Box<dyn Fn(&[u8]) -> Result<(), Error> + Send + Sync>;

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let names = std::env::var("REWARP_FUZZ_RULES").unwrap_or_else(|_| "arith/simplify".to_owned());
    Rules::load(names.split(',')).unwrap()
});
static TARGET: LazyLock<Target> = LazyLock::new(|| Box::new(RULES.fuzz_target().unwrap()));

libfuzzer_sys::fuzz_target!(|choices: &[u8]| TARGET(choices).unwrap());
