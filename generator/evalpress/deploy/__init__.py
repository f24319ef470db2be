"""`init`, which writes a new project's files, and the steps of `ci` and `publish`."""

from evalpress.deploy.scaffold import REQUIREMENTS, Starter, next_steps, render, write_new
from evalpress.deploy.source import find_source

__all__ = ["REQUIREMENTS", "Starter", "find_source", "next_steps", "render", "write_new"]
