//! Interpreter, program generators and shrinker that check rules.

pub mod check;
pub mod equiv;
mod generate;
mod interpret;
mod shrink;
mod strategy;

pub use generate::Generator;
pub use shrink::Shrinker;
