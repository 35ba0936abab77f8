//! Interpreter, program generators and shrinker that check rules.

pub mod equiv;
mod interpret;
