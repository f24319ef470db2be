"""`runs/` on disk: the only source of truth."""

from generator.history.store import History, RunFile

__all__ = ["History", "RunFile"]
