"""evalpress: evaluation results in, a static site out. `Project` has every operation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalpress.errors import UserError
    from evalpress.project import Project
    from evalpress.views import Change, Comparison, GateResult, Result, Run
    from evalpress.watcher import Watcher

__version__ = "1.1.0"
__all__ = ["Change", "Comparison", "GateResult", "Project", "Result", "Run", "UserError", "Watcher"]

_MODULES = {"Project": "project", "UserError": "errors", "Watcher": "watcher"}

if not TYPE_CHECKING:  # a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        """A name's module is imported when the name is first used."""
        if name not in __all__:
            raise AttributeError(f"module 'evalpress' has no attribute {name!r}")
        return getattr(import_module(f"evalpress.{_MODULES.get(name, 'views')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
