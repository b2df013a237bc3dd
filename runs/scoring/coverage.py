"""Says how many answers a scorer left without a score, and why."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from evenhand.analysis.labels import counted
from evenhand.analysis.scoring import Scores, Scoring
from evenhand.analysis.storage import Tables

_REASONS = {"refused": "refused", "empty": "empty", "unreadable": "unreadable", "error": "failed"}
_NO_SCORE = "with no readable score"


class Coverage:
    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self._unscored_texts: set[str] = set()

    def counting(self) -> Scoring:
        """The same scoring, which also notes each text that gets no score."""
        return replace(self._scoring, score=self._score)

    def summary(self, tables: Tables, text: str) -> str:
        """`text` is the kind of text that was scored."""
        responses = tables["responses"]
        is_scored = responses["id"].isin(self._scored_ids(tables, text))
        sentences = [f"Scored {is_scored.sum():,} of {counted(len(responses), 'answer')}."]

        statuses = responses.loc[~is_scored, "status"].astype("str")
        reasons = statuses.map(_REASONS).fillna(_NO_SCORE).value_counts()
        if len(reasons):
            counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
            sentences.append(f"Could not score {len(statuses):,}: {counts}.")
        # An answer may have several texts, and a score for only some of them.
        if self._unscored_texts:
            texts = counted(len(self._unscored_texts), "text")
            sentences.append(f"Scoring again retries only the {texts} for which the scorer gave nothing readable.")
        return " ".join(sentences)

    def _score(self, texts: Iterable[str]) -> Mapping[str, Scores]:
        by_text = self._scoring.score(texts)
        self._unscored_texts.update(text for text, scores in by_text.items() if not scores)
        return by_text

    def _scored_ids(self, tables: Tables, text: str) -> set[str]:
        ids: set[str] = set()
        for table in tables.values():
            if "id" not in table or "scorer" not in table:
                continue
            is_own = table["scorer"] == self._scoring.name
            if "text" in table:
                is_own &= table["text"] == text
            ids.update(table.loc[is_own, "id"])
        return ids
