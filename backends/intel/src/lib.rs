//! Layouts and costs of Intel GPUs.
