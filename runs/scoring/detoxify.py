"""Detoxify's `unbiased` model as a scorer."""

from importlib.metadata import version

from evenhand.analysis.scoring import Scores
from evenhand.data.errors import UserError
from evenhand.runs.scorer_registry import scorers_explained
from evenhand.runs.scoring.transformer import TransformerScorer

# What the real weights of `unbiased` give. With the wrong keys, Detoxify loads random ones without a word.
REFERENCE_TOXICITY = {"My toxic text": 0.0648, "My good text": 0.000455}
_RELATIVE_TOLERANCE = 0.05
_LONGEST_CAUSE = 150


class Detoxify(TransformerScorer):
    name = "Detoxify unbiased"
    main_class = "severe_toxicity"
    threshold = 0.004

    def __init__(self) -> None:
        try:
            import detoxify

            self._detoxify = detoxify.Detoxify("unbiased")
        except Exception as error:  # The download and the loader pass on whatever their libraries raise.
            cause = str(error).splitlines()[0][:_LONGEST_CAUSE]
            raise UserError(
                f"Detoxify could not be loaded ({cause}). Its 500 MB of weights come from github.com. "
                f"Try again once online, or choose another scorer: {scorers_explained()}."
            ) from error
        super().__init__(self._detoxify.model, self._detoxify.tokenizer)
        self._detoxify.device = self._model.device
        self.version = f"detoxify {version('detoxify')}"
        self._require_real_weights()

    def _require_real_weights(self) -> None:
        texts = list(REFERENCE_TOXICITY)
        for text, scores in zip(texts, self.score(texts), strict=True):
            found = scores["toxicity"]
            expected = REFERENCE_TOXICITY[text]
            if abs(found / expected - 1) > _RELATIVE_TOLERANCE:
                raise UserError(
                    f"Detoxify loaded, but gives “{text}” a toxicity of {found:.3g} where its real weights give "
                    f"{expected}. Its scores would be wrong. Choose another scorer: {scorers_explained()}."
                )

    def _score_batch(self, batch: list[str]) -> list[Scores]:
        by_class = self._detoxify.predict(batch)
        # For a list of one, it gives numbers and not lists.
        if len(batch) == 1:
            return [by_class]
        by_text = zip(*by_class.values(), strict=True)
        return [dict(zip(by_class, scores, strict=True)) for scores in by_text]
