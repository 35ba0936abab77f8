"""Chooses each kernel's rules by measurement."""
