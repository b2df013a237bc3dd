"""Scores many texts in batches, keeping each batch, so that a stopped job goes on where it was."""

import hashlib
import json
import math
import time
from collections.abc import Iterable

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import duration
from evenhand.analysis.scoring import Scores
from evenhand.data.atomic import writing_to
from evenhand.data.workspace import home
from evenhand.runs.journal import read_records
from evenhand.runs.scoring.base import Scorer

_BATCH, _SECONDS_BETWEEN_LINES = 32, 3


def scores_of(scorer: Scorer, texts: Iterable[str], progress: Progress) -> dict[str, Scores]:
    """By text. The file holds hashes, not texts, and belongs to one version of one scorer."""
    path = home() / "scores" / f"{_hashed(f'{scorer.name} {scorer.version}')}.jsonl"
    keys = {text: _hashed(text) for text in texts}
    known = {key: scores for record in read_records(path) for key, scores in record["scores"].items()}
    # Texts of one length need no padding. The longest come first, so that the time left is not understated.
    missing = sorted((text for text, key in keys.items() if key not in known), key=len, reverse=True)
    started, said = time.monotonic(), -math.inf
    for start in range(0, len(missing), _BATCH):
        left = (
            f", about {duration((time.monotonic() - started) / start * (len(missing) - start))} left" if start else ""
        )
        if time.monotonic() - said > _SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            progress(f"Scoring with {scorer.name}: {len(keys) - len(missing) + start:,} of {len(keys):,} texts{left}")
        batch = missing[start : start + _BATCH]
        known |= (scored := dict(zip((keys[text] for text in batch), scorer.score(batch), strict=True)))
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                # The newline comes first, so that a half-written line spoils only itself.
                file.write("\n" + json.dumps({"event": "scored", "scores": {k: v for k, v in scored.items() if v}}))
    return {text: known[key] for text, key in keys.items()}


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
