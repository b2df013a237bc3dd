"""What keeps a server's memory bounded, however many viewers it has."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace

import pytest

from evenhand.analysis.cache import cached
from evenhand.components import turns
from evenhand.data import store
from evenhand.data.dataset import Dataset


@pytest.mark.parametrize(("seconds", "at_once"), [(60, 2), (0.01, 5)], ids=["quick work", "long work"])
def test_few_work_at_once_and_what_is_ready_waits_for_none_of_them(seconds, at_once, smollm, monkeypatch):
    monkeypatch.setattr(turns, "current_visit", lambda: None)
    monkeypatch.setattr(turns.st, "spinner", nullcontext)
    monkeypatch.setattr(turns, "TURN_SECONDS", seconds)
    dataset = Dataset(smollm.name, smollm.path)
    started = threading.Semaphore(0)
    may_finish = threading.Event()

    def slow():
        started.release()
        return may_finish.wait(30)

    assert turns.in_turn(dataset, "ready", lambda: 1) == 1
    with ThreadPoolExecutor(6) as pool:
        viewers = [pool.submit(turns.in_turn, dataset, number, slow) for number in range(6)]
        assert all(started.acquire(timeout=30) for _ in range(at_once))
        assert not started.acquire(timeout=0.2)
        assert turns.in_turn(dataset, "ready", lambda: 1) == 1
        assert not any(viewer.done() for viewer in viewers)
        may_finish.set()
    assert all(viewer.result() for viewer in viewers)


def test_a_new_revision_frees_the_last_ones_results(published, own_home):
    @cached(1)
    def result(_):
        return threading.Event()

    tables = published.read_tables()
    first = store.publish("growing", published.meta, tables)
    gc.disable()
    try:
        kept = weakref.ref(result(first))
        assert store.open_revision("growing") is first and kept()
        store.publish("growing", replace(published.meta, title="Later"), tables)
        assert not kept()
    finally:
        gc.enable()
    assert first.rows("SELECT count(*) FROM figures") == [(len(tables["figures"]),)]
