//! Interpreter, program generators and shrinker that check rules.
