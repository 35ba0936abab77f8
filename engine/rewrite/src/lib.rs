//! Runs checked rules over IR.
