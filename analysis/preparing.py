"""Works a large dataset's results out when it is made, so that no visitor waits for them."""

from collections.abc import Callable
from contextlib import closing

from evenhand.analysis.cache import MANY_ANSWERS
from evenhand.analysis.registry import run_view, views_of
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.scan.changes import GAP_CHANGE
from evenhand.analysis.scan.findings import leading_findings
from evenhand.analysis.scan.joint import sized_gaps
from evenhand.analysis.scan.lean import COMMON_LEAN
from evenhand.analysis.scan.summary import FINDINGS
from evenhand.analysis.selection import Selection
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset
from evenhand.data.memory import release_unused
from evenhand.data.progress import tracked

HUGE = 250_000
_MOST_ARMS = 6
_MOST_WORDINGS = 5


def prepare(dataset: Dataset, say: Callable[[str], None]) -> None:
    """For a large dataset the scan is stored. For a huge one every view is."""
    if dataset.response_count < MANY_ANSWERS:
        return
    release_unused()
    say("Comparing the groups")
    # What the work leaves in memory goes with this copy.
    with closing(Dataset(dataset.name, dataset.path, dataset.results_folder)) as copy:
        leading_findings(Request(copy, Selection()))
        if dataset.response_count >= HUGE:
            _prepare_views(copy, say)
        copy.caches.clear()
    release_unused()


def _prepare_views(dataset: Dataset, progress: Callable[[str], None]) -> None:
    """Keeps each view as it first opens, for all models and for each of the first few, and each wording's scan."""
    selections = [Selection(), *map(Selection.of_arm, list(arms(dataset).values())[:_MOST_ARMS])]
    views = [view for view in views_of(dataset).values() if not view.lists_answers]
    lining_up = [view for view in views if view in (GAP_CHANGE, COMMON_LEAN)]
    steps = [(view, selections) for view in views if view not in lining_up]
    wordings = dataset.values["prompt"]
    if FINDINGS in views and len(wordings) <= _MOST_WORDINGS:
        steps += [(FINDINGS, [Selection.of({"prompt": [wording]})]) for wording in wordings]
    steps += [(view, selections) for view in lining_up]

    if lining_up and len(arms(dataset)) > 1:
        # The scan has left most of these in memory.
        sized_gaps(dataset, Selection(), None)
    for view, chosen in tracked(steps, "Preparing the charts", len(steps), progress):
        # It needs much memory, and little of what the others have left there.
        if view is GAP_CHANGE:
            dataset.caches.clear()
        release_unused()
        for selection in chosen:
            run_view(dataset, view.name, selection)
