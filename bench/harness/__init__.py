"""Reproduces the figures of docs/performance.md."""
