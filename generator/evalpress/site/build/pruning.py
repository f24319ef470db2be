"""Deleting the cache entries that nothing has used for a long time."""

import os
import time
from contextlib import suppress

from evalpress.resources import ProjectDir

_DAYS_KEPT = 90
# Each use renews an entry's time. The catalog prunes `runs` itself, and the other folders hold
# what can't be made again: the answers of unfinished runs, and the losing side of conflicts.
_PRUNED = ("judge", "bertscore", "builds", "templates")


def prune_cache(project: ProjectDir) -> None:
    oldest_kept = time.time() - _DAYS_KEPT * 24 * 3600
    for name in _PRUNED:
        with suppress(OSError), os.scandir(project.cache_root / name) as entries:
            for entry in entries:
                if entry.stat().st_mtime < oldest_kept:
                    os.unlink(entry)  # noqa: PTH108
