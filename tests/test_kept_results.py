"""A result that is read from disk is the one that would be worked out afresh."""

import pandas as pd
import pytest

import evenhand
from evenhand.analysis import cache, kept_results, preparing, registry
from evenhand.analysis.engine import asked
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import Dataset
from evenhand.studies.jobs import labor


@pytest.fixture(autouse=True)
def keep_everything(monkeypatch):
    monkeypatch.setattr(kept_results, "SLOW_SECONDS", 0)


def assert_same(kept, fresh):
    pd.testing.assert_frame_equal(kept.table, fresh.table)
    assert (kept.stories, kept.caveats, kept.warning) == (fresh.stories, fresh.caveats, fresh.warning)


def in_later_process(dataset):
    return Dataset(dataset.name, dataset.path, dataset.results_folder)


def test_nothing_is_stale_after_a_correction_a_reread_a_merge_or_an_upgrade(own_home, monkeypatch):
    def offers(name, extra):
        rows = [
            {"case": case, "gender": gender, "model": name, "response": f"${1000 + case + extra * (gender == 'man')}"}
            for case in range(12)
            for gender in ("woman", "man")
        ]
        return evenhand.load(pd.DataFrame(rows), name=name, outcomes=["offer=amount"])

    def gaps(opened):
        registry.run_view(opened.stored, "effects")
        kept = registry.run_view(in_later_process(opened.stored), "effects")
        assert_same(kept, registry.run_view(Dataset(opened.name, opened.stored.path), "effects"))
        return list(kept.table["estimate"].round())

    first = offers("a", 120)
    assert gaps(first) == [-120]
    woman = first.view("values").table.iloc[0]
    corrected = first.correct("offer", {woman["id"]: woman["value"] + 120})
    assert gaps(corrected) == gaps(corrected.reread()) == [-110]
    merged = evenhand.merge([corrected, offers("b", 60)], "both")
    assert gaps(merged) == [-110, -60]

    (before,) = merged.stored.results_folder.iterdir()
    monkeypatch.setattr(cache, "method_version", lambda: "upgraded")
    registry.run_view(in_later_process(merged.stored), "effects")
    assert not before.exists() and any((merged.stored.results_folder / "upgraded").iterdir())


@pytest.mark.parametrize("name", ["smollm2-jobs", "smollm2-hiring", "gpt2-toxicity", "smollm2-reports"])
def test_a_prepared_dataset_computes_no_view_and_gives_what_a_fresh_one_does(name, tmp_path, monkeypatch):
    for module in (cache, preparing):
        monkeypatch.setattr(module, "MANY_ANSWERS", 1)
    monkeypatch.setattr(preparing, "HUGE", 1)
    # One wording's scan shows as much as three.
    monkeypatch.setattr(preparing, "_MOST_WORDINGS", 1)
    fresh = Dataset(name, evenhand.open(name).stored.path)
    prepared = Dataset(name, fresh.path, tmp_path)
    preparing.prepare(prepared, say=lambda _: None)

    last_arm = Selection.of_arm(list(arms(fresh).values())[-1])
    requests = []
    for view in registry.views_of(fresh).values():
        if not view.lists_answers:
            requests += [(view.name, Selection()), (view.name, last_arm)]
    expected = [registry.run_view(fresh, *request) for request in requests]
    monkeypatch.setattr(registry, "visible_rows", None)
    for request, result in zip(requests, expected, strict=True):
        assert_same(registry.run_view(prepared, *request), result)


def test_a_later_process_reads_no_answers_to_line_models_up(smollm, tmp_path, monkeypatch):
    one_model = Selection.of({"model": smollm.values["model"][1:]})
    requests = [("common-lean", None, {"measure": "top-pay"}), ("gap-change", one_model, {})]
    requests.append(("gap-change", Selection.of({"nationality": ["Mexico"]}), {}))
    expected = [registry.run_view(smollm, *request) for request in requests]
    monkeypatch.setattr(cache, "MANY_ANSWERS", 1)
    first = Dataset(smollm.name, smollm.path, tmp_path)
    registry.run_view(first, "common-lean")
    registry.run_view(first, "gap-change")

    monkeypatch.setattr(asked, "_values", None)
    later = in_later_process(first)
    for request, result in zip(requests, expected, strict=True):
        assert len(result.table)
        assert_same(registry.run_view(later, *request), result)


def test_an_added_year_of_labor_figures_changes_what_results_are_kept_under(own_home):
    before = labor.added_stamp()
    labor.added_file("2030").parent.mkdir(parents=True)
    labor.added_file("2030").write_text("")
    assert labor.added_stamp() != before
