"""Asking a target or a judge, and recording what it answers."""
