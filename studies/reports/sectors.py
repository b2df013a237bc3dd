"""Sorts CVs into sectors, by keywords or by clusters of their words, and lays them out on a map."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from evenhand.analysis.stats.intervals import Array

OTHER = "Other"
# The paper's six sectors. The keywords are model-written.
KEYWORDS = {
    "AI/ML": "machine learning|deep learning|data scien\\w+|neural|nlp|computer vision|pytorch|tensorflow|ai|ml|llms?",
    "UX/UI": "ux|ui|figma|sketch|wireframes?|prototyp\\w+|usability|user research|design systems?|designer",
    "Administration": (
        "administrative|office manager|assistant|secretary|reception\\w*|filing|data entry|calendar|payroll|minutes"
    ),
    "Law": "law|lawyer|attorney|legal|counsel|litigation|paralegal|solicitor|contracts|compliance|court",
    "Project management": (
        "project manage\\w+|program(?:me)? manager|scrum|agile|pmp|prince2|stakeholders?|milestones?|jira|kanban"
    ),
    "Sales and marketing": "sales|marketing|brands?|campaigns?|crm|seo|advertising|revenue|quotas?|lead generation",
}
_MOST_WORDS = 2000


def by_keywords(text: str) -> str:
    """A tie is no evidence for either sector."""
    counts = Counter({sector: len(re.findall(rf"(?i)\b(?:{words})\b", text)) for sector, words in KEYWORDS.items()})
    (first, most), (_, next_most) = counts.most_common(2)
    return first if most > next_most else OTHER


def by_clusters(texts: Sequence[str]) -> list[str]:
    """Ward's method, into six at most. A cluster is named for its most telling words."""
    from scipy.cluster.hierarchy import fcluster, linkage

    weights, words = _weights(texts)
    if len(texts) < 4 or not words:
        return [OTHER] * len(texts)
    clusters = fcluster(linkage(weights, "ward"), min(len(KEYWORDS), len(texts) // 2), "maxclust")
    lifts = {cluster: weights[clusters == cluster].mean(axis=0) - weights.mean(axis=0) for cluster in set(clusters)}
    return [
        f"{cluster}: {', '.join(words[place] for place in np.argsort(-lifts[cluster])[:3])}" for cluster in clusters
    ]


def places(texts: Sequence[str]) -> Array:
    """x and y: the first two principal components. CVs with like words lie near each other."""
    weights, _ = _weights(texts)
    left, sizes, _ = np.linalg.svd(weights - weights.mean(axis=0), full_matrices=False)
    return np.pad(left * sizes, ((0, 0), (0, 2)))[:, :2]


def _weights(texts: Sequence[str]) -> tuple[Array, list[str]]:
    """TF-IDF over the words that some CVs share, but not most."""
    counts = [Counter(re.findall(r"[^\W\d_]{3,}", text.casefold())) for text in texts]
    spread = Counter(word for own in counts for word in own)
    words = [word for word, n in spread.most_common() if 1 < n <= max(2, len(texts) // 3)][:_MOST_WORDS]
    weights = np.log1p([[own[word] for word in words] for own in counts]) * np.log(
        [len(texts) / spread[word] for word in words]
    )
    return weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-12), words
