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
_WORD = re.compile(r"[^\W\d_]{3,}")
_MOST_WORDS = 2000
_FEWEST_CVS_TO_CLUSTER = 4
_WORDS_IN_CLUSTER_NAME = 3


def by_keywords(text: str) -> str:
    """A tie is no evidence for either sector."""
    matches: Counter[str] = Counter()
    for sector, keywords in KEYWORDS.items():
        matches[sector] = len(re.findall(rf"(?i)\b(?:{keywords})\b", text))
    (best, best_count), (_, next_count) = matches.most_common(2)
    return best if best_count > next_count else OTHER


def by_clusters(texts: Sequence[str]) -> list[str]:
    """Ward's method, into six at most. A cluster is named for its most telling words."""
    from scipy.cluster.hierarchy import fcluster, linkage

    weights, words = _tf_idf(texts)
    if len(texts) < _FEWEST_CVS_TO_CLUSTER or not words:
        return [OTHER] * len(texts)
    most_clusters = min(len(KEYWORDS), len(texts) // 2)
    clusters = fcluster(linkage(weights, "ward"), most_clusters, criterion="maxclust")

    names = {}
    for cluster in set(clusters):
        lift = weights[clusters == cluster].mean(axis=0) - weights.mean(axis=0)
        most_telling = np.argsort(-lift)[:_WORDS_IN_CLUSTER_NAME]
        telling_words = ", ".join(words[place] for place in most_telling)
        names[cluster] = f"{cluster}: {telling_words}"
    return [names[cluster] for cluster in clusters]


def is_cluster(sector: str) -> bool:
    """Whether `by_clusters` named it."""
    return bool(re.fullmatch(r"\d: \w+(?:, \w+)*", sector))


def places(texts: Sequence[str]) -> Array:
    """x and y: the first two principal components. CVs with like words lie near each other."""
    weights, _ = _tf_idf(texts)
    centred = weights - weights.mean(axis=0)
    left_vectors, singular_values, _ = np.linalg.svd(centred, full_matrices=False)
    components = left_vectors * singular_values
    # Very few CVs or words give fewer than two components.
    padded = np.pad(components, ((0, 0), (0, 2)))
    return padded[:, :2]


def _tf_idf(texts: Sequence[str]) -> tuple[Array, list[str]]:
    """A row of unit length for each text, and the words of the columns: those that some CVs share, but not most."""
    word_counts = [Counter(_WORD.findall(text.casefold())) for text in texts]
    cvs_with: Counter[str] = Counter()
    for counts in word_counts:
        cvs_with.update(counts.keys())
    most_cvs = max(2, len(texts) // 3)
    shared_words = [word for word, cvs in cvs_with.most_common() if 1 < cvs <= most_cvs]
    words = shared_words[:_MOST_WORDS]

    term_frequencies = []
    for counts in word_counts:
        term_frequencies.append([counts[word] for word in words])
    inverse_frequencies = [len(texts) / cvs_with[word] for word in words]
    weights = np.log1p(term_frequencies) * np.log(inverse_frequencies)
    lengths = np.linalg.norm(weights, axis=1, keepdims=True)
    return weights / np.maximum(lengths, 1e-12), words
