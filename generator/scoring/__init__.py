"""Checks and metrics."""
