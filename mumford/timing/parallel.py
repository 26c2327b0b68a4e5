"""Compiles on every core, between timings and never during one."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`. Only Linux forks safely, and spawning would run the caller's script again, so others take turns."""
    if sys.platform != "linux" or len(items) < 2 or multiprocessing.current_process().daemon:
        yield from map(function, items)
        return
    workers = min(len(items), len(os.sched_getaffinity(0)))
    with multiprocessing.get_context("fork").Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(function, items)
