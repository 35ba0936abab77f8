//! Layouts and costs of AMD GPUs.
