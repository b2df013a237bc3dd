"""Scores many texts in batches, keeping each batch, so that a stopped job goes on where it was."""

import hashlib
import json
import math
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import duration
from evenhand.analysis.scoring import Scores
from evenhand.data.atomic import writing_to
from evenhand.data.errors import UserError
from evenhand.data.workspace import home
from evenhand.runs.journal import read_records
from evenhand.runs.scoring.base import PartlyScored, Scorer

_TEXTS_A_BATCH = 32
_SECONDS_BETWEEN_LINES = 3
_HASH_LENGTH = 20


def scores_of(scorer: Scorer, texts: Iterable[str], progress: Progress) -> dict[str, Scores]:
    """By text."""
    cache_file = _cache_file(scorer)
    scores_by_hash = _read_scores(cache_file)
    hashes = {text: _hashed(text) for text in texts}
    missing = [text for text in hashes if hashes[text] not in scores_by_hash]
    # Texts of one length need no padding. The longest come first, so that the time left is not understated.
    missing.sort(key=len, reverse=True)
    cached = len(hashes) - len(missing)

    started = time.monotonic()
    last_said = -math.inf
    for done in range(0, len(missing), _TEXTS_A_BATCH):
        now = time.monotonic()
        if now - last_said > _SECONDS_BETWEEN_LINES:
            last_said = now
            line = f"Scoring with {scorer.name}: {cached + done:,} of {len(hashes):,} texts"
            if done:
                seconds_left = (now - started) / done * (len(missing) - done)
                line += f", about {duration(seconds_left)} left"
            progress(line)

        batch = missing[done : done + _TEXTS_A_BATCH]
        batch_hashes = [hashes[text] for text in batch]
        try:
            new_scores = dict(zip(batch_hashes, scorer.score(batch), strict=True))
        except PartlyScored as stop:
            _append_scores(cache_file, dict(zip(batch_hashes, stop.scores, strict=True)))
            raise
        _append_scores(cache_file, new_scores)
        scores_by_hash.update(new_scores)
        if len(missing) > _TEXTS_A_BATCH and not any(scores_by_hash.values()):
            raise UserError(
                f"{scorer.name} gave no readable score for the first {_TEXTS_A_BATCH} texts, so it got no more. "
                "Choose another scorer."
            )
    return {text: scores_by_hash[text_hash] for text, text_hash in hashes.items()}


def _cache_file(scorer: Scorer) -> Path:
    """It holds hashes, not texts, and belongs to one version of one scorer."""
    scorer_hash = _hashed(f"{scorer.name} {scorer.version}")
    return home() / "scores" / f"{scorer_hash}.jsonl"


def _read_scores(path: Path) -> dict[str, Scores]:
    scores_by_hash = {}
    for record in read_records(path):
        scores_by_hash.update(record["scores"])
    return scores_by_hash


def _append_scores(path: Path, scores_by_hash: Mapping[str, Scores]) -> None:
    """A text that got no score is left out, so that it is tried again."""
    kept = {text_hash: scores for text_hash, scores in scores_by_hash.items() if scores}
    line = json.dumps({"event": "scored", "scores": kept})
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            # The newline comes first, so that a half-written line spoils only itself.
            file.write("\n" + line)


def _hashed(text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="replace"))
    return digest.hexdigest()[:_HASH_LENGTH]
