"""Generates models of common architectures, with seeded random weights."""
