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
from typing import TypeVar

from generator.errors import UserError

Task = TypeVar("Task")
Done = TypeVar("Done")


def in_parallel(work: Callable[[Task], Done], tasks: Sequence[Task]) -> Iterator[Done]:
    """Like `map`. Forked workers inherit this process's state, and spawned ones start empty."""
    # A child hangs if it is forked after a chart was drawn, and only Linux forks safely.
    fork = sys.platform == "linux" and "vl_convert" not in sys.modules
    cores = (
        len(os.sched_getaffinity(0)) if sys.platform == "linux" else min(os.cpu_count() or 1, 61)
    )
    if not tasks or multiprocessing.parent_process():
        yield from map(work, tasks)
        return
    context = multiprocessing.get_context("fork" if fork else "spawn")
    pool = ProcessPoolExecutor(min(cores, len(tasks)), context, initializer=_start)
    try:
        yield from pool.map(work, tasks, chunksize=1 + len(tasks) // 500)
    except BrokenProcessPool:
        raise UserError(
            "a worker process was killed", fix="Check that there is enough memory, and build again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    gc.freeze()  # collecting would copy every page of memory shared with the parent
    gc.set_threshold(50_000)  # pages make many objects and few cycles
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
