"""The unit of a build: some files, and everything that their bytes depend on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from evalpress.analysis.summary import Summary


class File(NamedTuple):
    path: str  # relative to the site's root
    data: bytes


@dataclass(frozen=True)
class Job:
    name: str  # unique in the site, and the same from build to build
    # JSON-like. A warm build skips the job if these are unchanged, so they must cover all that
    # `make` reads, apart from the code, templates, `site_src/` and config.
    inputs: object
    make: Callable[[], Iterable[File]]
    run: Summary | None = None  # the run in whose folder its files are


def chunks(count: int) -> list[slice]:
    """Split the pages of so many cases into jobs: small enough to share out, and not too many."""
    size = 125 * (1 + count // 5000)
    return [slice(start, start + size) for start in range(0, count, size)]
