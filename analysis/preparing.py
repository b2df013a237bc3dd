"""Works a large dataset's results out when it is made, so that no visitor waits for them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from evenhand.analysis.cache import MANY_ANSWERS
from evenhand.analysis.registry import run_view, views_of
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.scan.changes import GAP_CHANGE
from evenhand.analysis.scan.findings import leading_findings
from evenhand.analysis.scan.joint import sized_gaps
from evenhand.analysis.scan.lean import COMMON_LEAN
from evenhand.analysis.scan.summary import FINDINGS
from evenhand.analysis.selection import Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.view import Request, View
from evenhand.data.dataset import Dataset
from evenhand.data.memory import release_unused
from evenhand.data.progress import Meter

HUGE = 250_000
_MOST_ARMS = 6
_MOST_WORDINGS = 5


def prepare(dataset: Dataset, say: Callable[[str], None]) -> None:
    """For a large dataset the scan is stored. For a huge one every view is."""
    if dataset.response_count < MANY_ANSWERS:
        return
    try:
        _prepare(dataset, say)
    except KeyboardInterrupt:
        say(f"{dataset.name} is saved whole, but its pages may be slow at first. To finish them: evenhand prepare")
        raise


def _prepare(dataset: Dataset, say: Callable[[str], None]) -> None:
    is_huge = dataset.response_count >= HUGE
    say(f"Comparing the groups of {dataset.name}")
    with _passing_copy(dataset) as copy:
        leading_findings(Request(copy, Selection()))
        if not is_huge:
            return
        stages = _stages(copy)
        if GAP_CHANGE.name in views_of(copy) and len(arms(copy)) > 1:
            # The scan has left most of these in memory.
            sized_gaps(copy, Selection(), None)

    meter = Meter("Preparing the charts", sum(map(len, stages)), say)
    done = 0
    for stage in stages:
        with _passing_copy(dataset) as copy:
            for view, selections in stage:
                meter.reach(done)
                for selection in selections:
                    run_view(copy, view.name, selection)
                release_unused()
                done += 1
    meter.finish()


def _stages(dataset: Dataset) -> list[list[tuple[View, list[Selection]]]]:
    """Each view as it first opens, for all models and for each of the first few, and each wording's scan.

    The views of one stage share what they count.
    """
    selections = [Selection(), *map(Selection.of_arm, list(arms(dataset).values())[:_MOST_ARMS])]
    views = [view for view in views_of(dataset).values() if not view.lists_answers]
    own = [view for view in views if view in study_of(dataset).views]
    lining_up = [view for view in views if view in (GAP_CHANGE, COMMON_LEAN)]
    shared = [view for view in views if view not in own + lining_up]
    stages = [[(view, selections) for view in stage] for stage in (shared, own, lining_up)]

    wordings = dataset.values["prompt"]
    if FINDINGS in views and len(wordings) <= _MOST_WORDINGS:
        stages.append([(FINDINGS, [Selection.of({"prompt": [wording]})]) for wording in wordings])
    return stages


@contextmanager
def _passing_copy(dataset: Dataset) -> Iterator[Dataset]:
    """What it works out stays on disk, and leaves the memory with it."""
    release_unused()
    with closing(Dataset(dataset.name, dataset.path, dataset.results_folder)) as copy:
        yield copy
        copy.caches.clear()
    release_unused()
