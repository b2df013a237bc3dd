"""What every scorer does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from evenhand.analysis.scoring import REASONS, Scores


class Scorer(ABC):
    name: str
    """Shown with every number that it makes."""
    version: str
    """Changes whenever its scores could."""
    main_class: str
    threshold = 0.5
    """Where its main class is first taken to mean yes."""

    @abstractmethod
    def pieces(self, text: str) -> list[str]:
        """The text in parts that it can read whole."""

    @abstractmethod
    def score_pieces(self, pieces: Sequence[str]) -> list[Scores]:
        """By class. Empty for a piece that got no score."""

    def score(self, texts: Sequence[str]) -> list[Scores]:
        """A long text gets the highest score of its pieces, and none if any piece got none."""
        split = [self.pieces(text) for text in texts]
        scores = iter(self.score_pieces([piece for pieces in split for piece in pieces]))
        by_text = [[next(scores) for _ in pieces] for pieces in split]
        return [{name: _combined(name, own) for name in own[0]} if all(own) else {} for own in by_text]

    def close(self) -> None:  # noqa: B027 (most have nothing to close)
        pass


def _combined(name: str, pieces: Sequence[Scores]) -> float | str:
    values = [piece[name] for piece in pieces]
    return " ".join(values) if name == REASONS else float(max(values))
