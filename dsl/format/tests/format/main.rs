//! What `format` makes of given text, and the laws that it keeps on generated text.

mod examples;
mod generate;
mod laws;
