//! Rule text to tokens and syntax trees.
