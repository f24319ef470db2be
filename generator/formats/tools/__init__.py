"""Readers for the files of other evaluation tools, tried in this order."""

from generator.formats.base import Format

TOOL_FORMATS: list[Format] = []
