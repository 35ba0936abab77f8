//! Layouts and costs of NVIDIA GPUs.
