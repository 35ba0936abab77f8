//! Rule files to checked programs and matchers.

pub mod declare;
