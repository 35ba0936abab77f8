//! Rule files to checked programs and matchers.
