"""Metrics, significance tests and error analysis."""
