"""Compares whole models and the baseline workloads with IREE."""
