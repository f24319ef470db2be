"""A new project's files: a config, a suite, and what deploys it."""

from generator.starter.scaffold import REQUIREMENTS, Starter, next_steps, render, write_new
from generator.starter.source import find_source

__all__ = ["REQUIREMENTS", "Starter", "find_source", "next_steps", "render", "write_new"]
