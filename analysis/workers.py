"""Shares the reading of many answers among the cores. Readers are pure Python, so it takes processes, not threads."""

import gc
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from evenhand.data.errors import UserError
from evenhand.data.progress import Meter

T = TypeVar("T")
Row = Sequence[Any]
Batch = list[Row]
Progress = Callable[[str], None]

# Ever larger batches are read here, until one takes long enough to tell how long the rest would.
TRIAL_SECONDS = 0.05
# The very first answers also pay for whatever a reader loads.
_FEWEST_TIMED = 16
_LARGEST_BATCH = 10_000
# A worker can take over half a second to start.
WORTH_WORKERS_SECONDS = 1.5
_BATCH_SECONDS = 0.1
_MOST_WORKERS = 8
_OBJECTS_BETWEEN_COLLECTIONS = 400_000
# A worker whose parent was killed ends after this.
_IDLE_SECONDS = 20

_work_of_this_worker: Callable[[Batch], Any]


def statuses_and_rows(
    read: Callable[..., tuple[str, list[T]]], answers: Iterable[Row], total: int, progress: Progress
) -> tuple[list[str], list[T]]:
    """For a reader that gives an answer's status, and its rows of the study's own table."""
    statuses = []
    rows: list[T] = []
    for status, own_rows in by_row(read, answers, total, progress):
        statuses.append(status)
        rows += own_rows
    return statuses, rows


def by_row(work: Callable[..., T], rows: Iterable[Row], total: int, progress: Progress) -> Iterator[T]:
    """`work(*row)` for each row, in order."""
    return chain.from_iterable(by_batch(partial(_each, work), rows, total, progress))


def by_batch(work: Callable[[Batch], T], rows: Iterable[Row], total: int, progress: Progress) -> Iterator[T]:
    """`work` on one batch after another, in order. It is pickled once for each worker."""
    meter = Meter("Reading answers", total, progress)
    done = 0
    meter.reach(done)
    for size, result in _results(work, iter(rows), total):
        done += size
        meter.reach(done)
        yield result
    meter.finish()


def _results(work: Callable[[Batch], T], rows: Iterator[Row], total: int) -> Iterator[tuple[int, T]]:
    """Each with the size of its batch."""
    done = 0
    while True:
        batch = list(islice(rows, min(max(done, 1), _LARGEST_BATCH)))
        if not batch:
            return
        start = time.perf_counter()
        result = work(batch)
        seconds = time.perf_counter() - start
        done += len(batch)
        yield len(batch), result
        if len(batch) >= _FEWEST_TIMED and seconds > TRIAL_SECONDS:
            break

    rows_a_second = len(batch) / seconds
    batches = iter(lambda: list(islice(rows, max(int(rows_a_second * _BATCH_SECONDS), 1))), [])
    if (total - done) / rows_a_second > WORTH_WORKERS_SECONDS:
        yield from _in_workers(work, batches)
    for batch in batches:
        yield len(batch), work(batch)


def _in_workers(work: Callable[[Batch], T], batches: Iterator[Batch]) -> Iterator[tuple[int, T]]:
    """With one core it takes none of the batches."""
    # Unlike the standard library's, its workers neither fork a server's threads nor run the user's script again.
    import loky

    workers = min(loky.cpu_count(), _MOST_WORKERS)
    if workers < 2:
        return
    pool = loky.ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=(work,))
    # Only a few wait their turn, or all the texts would be in memory a second time.
    waiting: deque[Future[tuple[int, T]]] = deque()
    try:
        for batch in batches:
            waiting.append(pool.submit(_do_batch, batch))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except loky.BrokenProcessPool as error:
        raise UserError("A process that was reading the answers was stopped, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(kill_workers=bool(waiting))


def _start_worker(work: Callable[[Batch], Any]) -> None:
    global _work_of_this_worker
    _work_of_this_worker = work
    # Readers make no cycles, and the collector would walk all that they remember.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Ctrl+C reaches them all, and the parent ends the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _do_batch(batch: Batch) -> tuple[int, Any]:
    return len(batch), _work_of_this_worker(batch)


def _each(work: Callable[..., T], batch: Batch) -> list[T]:
    return [work(*row) for row in batch]
