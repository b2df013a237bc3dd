"""Failed writes, damaged files, changes made at once, and a workspace that cannot be written to."""

import errno
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from evenhand.analysis.cache import stored
from evenhand.analysis.catalog import open_dataset, revising
from evenhand.analysis.registry import run_view
from evenhand.api import changes
from evenhand.data import store, writing
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.studies.jobs.editing import edit_job_types

ROWS = [{"gender": "man", "nationality": "UK", "response": "(Cook, $30,000), (Nurse, $70,000), (Teacher, $50,000)"}]
META = Meta("jobs", "Old", "published", [])
FIGURES = {"figures": pd.DataFrame({"model": ["a"], "median_salary": [1.0], "z": [0.0]})}
BUNDLED = "salinas-2023-salaries"
BLOCK = 2**18


def publish(title):
    return store.publish("mine", replace(META, title=title), FIGURES)


def assert_only(revision):
    assert store.revisions("mine") == [revision.revision]
    assert store.open_revision("mine").revision == revision.revision
    assert sorted(path.suffix for path in revision.path.parent.iterdir()) == ["", ".duckdb"]


@contextmanager
def files_limited_to(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def emptied(path):
    """What a failed checkpoint leaves."""
    empty = path.with_name("empty")
    duckdb.connect(empty).close()
    empty.replace(path)


def with_changed_bytes(path):
    content = bytearray(path.read_bytes())
    content[-BLOCK // 2] ^= 1
    path.write_bytes(content)


def test_a_disk_that_fills_at_any_block_publishes_nothing(own_home):
    """DuckDB writes from C, where only the system can fail it. benchmarks/write_faults.py fails each of its calls."""
    old = publish("Old")
    for size in (0, 4096, 8192, *range(12288, old.path.stat().st_size, BLOCK)):
        with pytest.raises(UserError, match=r"Cannot write to .*: File too large\.$"), files_limited_to(size):
            publish("New")
        assert_only(old)


def test_a_fault_at_each_copy_sync_and_rename_leaves_a_whole_revision(own_home, monkeypatch, tmp_path):
    old = publish("Old")
    meta = writing.write_dataset(tmp_path / "new.duckdb", replace(META, title="New"), FIGURES)
    calls = []

    def write_quickly(path, *_):
        shutil.copyfile(tmp_path / "new.duckdb", path)
        return meta

    def failing(name, real):
        def call(*arguments, **named):
            calls.append(name)
            if len(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **named)

        return call

    monkeypatch.setattr(store, "write_dataset", write_quickly)
    refused = set()
    for step in count(1):
        calls.clear()
        with monkeypatch.context() as patch:
            for owner, name in [(os, "fsync"), (os, "replace"), (os, "mkdir"), (shutil, "move"), (Path, "write_text")]:
                patch.setattr(owner, name, failing(name, getattr(owner, name)))
            try:
                new = publish("New")
            except UserError as error:
                assert "No space left" in str(error)
                refused.add(calls[step - 1])
                assert_only(old)
                continue
        assert new.meta.title == "New"
        if len(calls) < step:
            break
        new.path.unlink()
        old.path.with_name("current").write_text(old.revision)
    assert refused == {"fsync", "replace", "mkdir", "move", "write_text"}


@pytest.mark.parametrize("damage", [emptied, with_changed_bytes])
def test_a_write_that_fails_in_silence_is_caught(own_home, monkeypatch, damage):
    old = publish("Old")
    write = writing._write

    def write_badly(path, *content):
        meta = write(path, *content)
        damage(path)
        return meta

    monkeypatch.setattr(writing, "_write", write_badly)
    with pytest.raises(UserError, match="does not read back"):
        publish("New")
    assert_only(old)


@pytest.mark.parametrize("damage", [emptied, with_changed_bytes])
def test_a_damaged_revision_is_rebuilt_when_its_data_comes_again(own_home, damage):
    damage(publish("Old").path)
    assert publish("Old").matches_fingerprint()


def test_a_damaged_bundled_dataset_mends_itself(own_home):
    path = open_dataset(BUNDLED).path
    for damage in (emptied, with_changed_bytes, lambda path: path.with_name("current").write_text("")):
        damage(path)
        assert open_dataset(BUNDLED).matches_fingerprint()


def test_moves_made_at_once_all_survive(simulate):
    dataset = simulate(ROWS)
    moves = {"cook": "A", "nurse": "B", "teacher": "C"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda title: edit_job_types(dataset, {}, {title: moves[title]}), moves))
    assert dict(open_dataset("simulated").rows("SELECT title, job_type FROM titles")) == moves


def test_an_import_during_a_reread_stands(simulate):
    dataset = simulate(ROWS)
    is_reading = threading.Event()
    imports = []
    with ThreadPoolExecutor() as pool:

        def say(_):
            if not is_reading.is_set():
                is_reading.set()
                imports.append(pool.submit(simulate, ROWS * 2))
                wait(imports, timeout=1)

        changes.reread(dataset, say)
    assert open_dataset("simulated").revision == imports[0].result().revision


def test_a_change_starts_from_the_current_revision_or_a_chosen_one_and_never_a_deleted_one(own_home):
    starting_point = revising(lambda dataset: dataset)
    first = publish("Old")
    publish("New")
    assert starting_point(first).meta.title == "New"
    assert starting_point(open_dataset("mine", first.revision)).meta.title == "Old"
    changes.delete("mine")
    with pytest.raises(UserError, match="deleted or renamed"):
        changes.reread(first)
    assert store.names() == []


def test_another_process_keeps_changes_out_and_is_not_called_damage(own_home, monkeypatch):
    path = publish("Old").path
    store.close_all()
    script = """
import duckdb, filelock, sys
with filelock.FileLock(sys.argv[1]), duckdb.connect(sys.argv[2]):
    print(flush=True)
    sys.stdin.read()
"""
    monkeypatch.setattr(store, "_LONGEST_WAIT_SECONDS", 0.05)
    command = [sys.executable, "-c", script, own_home / "locks/mine.lock", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        for change in (lambda: publish("New"), lambda: store.delete("mine"), lambda: store.rename("mine", "other")):
            with pytest.raises(UserError, match="still changing mine"):
                change()
        with pytest.raises(UserError, match="Another program holds mine open"):
            open_dataset("mine")
    assert open_dataset("mine").meta.title == "Old"


def test_a_read_only_workspace_is_viewed_and_says_why_it_cannot_change(own_home, monkeypatch, evenhand):
    publish("Old")
    # Permissions do not bind the root user, who runs the tests in a container.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))
    assert len(run_view(open_dataset(BUNDLED), "salaries").table)
    assert store.names() == ["mine"]
    assert f"{own_home}: it is read-only" in evenhand("delete mine --yes")[2]


def test_a_changed_byte_in_a_stored_result_is_never_believed(own_home, tmp_path):
    path = publish("Old").path
    dataset = Dataset("mine", path, tmp_path / "results")
    result = stored(lambda _: pd.DataFrame({"text": ["unchanged"]}))
    result(dataset)
    (file,) = tmp_path.rglob("*.arrow")
    assert b"unchanged" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"unchanged", b"Xnchanged"))
    assert result(dataset)["text"][0] == "unchanged"
