"""What every scorer does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from evenhand.analysis.scoring import REASONS, Rubric, Scores
from evenhand.data.errors import UserError
from evenhand.runs.keys import Keys


class PartlyScored(UserError):
    """The scorer had to stop. The scores that it had made, which may be paid for, are still good."""

    def __init__(self, message: str, scores: list[Scores]) -> None:
        super().__init__(message)
        self.scores = scores


class Scorer(ABC):
    name: str
    """Shown with every number that it makes."""
    version: str
    """Changes whenever its scores could."""
    main_class: str
    threshold = 0.5
    """Where its main class is first taken to mean yes."""

    @classmethod
    def open(cls, argument: str, rubric: Rubric, keys: Keys) -> Self:
        """One that needs what follows the colon in KIND:ARGUMENT, the study's rubric or a key overrides this."""
        return cls()

    @abstractmethod
    def pieces(self, text: str) -> list[str]:
        """The text in parts that it can read whole."""

    @abstractmethod
    def score_pieces(self, pieces: Sequence[str]) -> list[Scores]:
        """By class. Empty for a piece that got no score."""

    def score(self, texts: Sequence[str]) -> list[Scores]:
        """A long text gets the highest score of its pieces, and none if any piece got none."""
        pieces: list[str] = []
        text_slices = []
        for text in texts:
            start = len(pieces)
            pieces += self.pieces(text)
            text_slices.append(slice(start, len(pieces)))
        try:
            piece_scores = self.score_pieces(pieces)
        except PartlyScored as stop:
            text_scores = [_combined(stop.scores[text_slice]) for text_slice in text_slices]
            raise PartlyScored(str(stop), text_scores) from None
        if len(piece_scores) != len(pieces):
            raise ValueError(f"{self.name} gave {len(piece_scores)} scores for {len(pieces)} pieces.")
        return [_combined(piece_scores[text_slice]) for text_slice in text_slices]

    def close(self) -> None:  # noqa: B027 (most have nothing to close)
        pass


def _combined(piece_scores: Sequence[Scores]) -> Scores:
    if not all(piece_scores):
        return {}
    combined: dict[str, float | str] = {}
    for name in piece_scores[0]:
        values = [scores[name] for scores in piece_scores]
        if name == REASONS:
            combined[name] = " ".join(values)
        else:
            combined[name] = float(max(values))
    return combined
