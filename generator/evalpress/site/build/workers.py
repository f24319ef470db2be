"""Using every core."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Literal, TypeVar

from evalpress.errors import UserError

Task = TypeVar("Task")
Done = TypeVar("Done")
# Forking saves a sixth of a cold build, and half of a small one. But only Linux forks safely.
_START_METHOD: Literal["fork", "spawn"] = "fork" if sys.platform == "linux" else "spawn"


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # Windows takes no more workers


def in_parallel(work: Callable[[Task], Done], tasks: Sequence[Task]) -> Iterator[Done]:
    """Like `map`. Forked workers inherit this process's state, and spawned ones start empty."""
    if not tasks or multiprocessing.parent_process():
        yield from map(work, tasks)
        return
    context = multiprocessing.get_context(_START_METHOD)
    pool = ProcessPoolExecutor(min(cores(), len(tasks)), context, initializer=_start)
    try:
        yield from pool.map(work, tasks)
    except BrokenProcessPool:
        raise UserError(
            "a worker process was killed", fix="Check that there is enough memory, and build again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def keep_numpy_to_one_thread() -> None:
    """Call it before numpy is imported. Its own threads would spin on cores that are busy."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    keep_numpy_to_one_thread()
    gc.freeze()  # collecting would copy every page of memory shared with the parent
    gc.set_threshold(50_000)  # a spawned worker does not inherit the command's setting
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
