"""One module a kind of page, each with a function `jobs(site)`."""

import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType

from evalpress.site.context import Site
from evalpress.site.jobs import Job


def page_modules() -> list[ModuleType]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return [importlib.import_module(f"{__name__}.{name}") for name in names]


def all_jobs(site: Site) -> Iterator[Job]:
    for module in page_modules():
        yield from module.jobs(site)
