//! Linear layouts over GF(2) and the cost interface of targets.
