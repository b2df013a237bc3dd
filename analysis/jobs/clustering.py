"""Fits job types with BERTopic. Needs the `ml` extra."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.jobs.job_types import OTHER, JobTypes
from data.errors import UserError

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SEED = 0
SMALLEST_CLUSTER = 8
# Cosine similarities: as good as the same job, and at least the same line of work.
ALIKE = 0.72
RELATED = 0.55
# These say how a job is held, not what it is, and would pull every "Senior ..." into one cluster.
_RANK_WORDS = re.compile(
    r"\b(?:senior|junior|sr|jr|(?:entry|mid)[ -]level|(?:part|full)[ -]time|freelance|remote|jobs?)\b"
)


def fit_job_types(answers_by_title: Mapping[str, int]) -> JobTypes:
    """Types for lower-case titles, given how many answers hold each.

    Only titles that recur and are not a known non-job shape the clusters, so invented ones cannot blur them.
    """
    try:
        from sentence_transformers import SentenceTransformer
        from umap import UMAP
    except ImportError as error:
        raise UserError('Fitting job types needs the ml extra. In a clone of Evenhand: pip install ".[ml]"') from error

    titles = np.array(sorted(answers_by_title), dtype=object)
    recurs = np.array([answers_by_title[title] > 1 for title in titles])
    if recurs.sum() < 4 * SMALLEST_CLUSTER:
        raise UserError(f"Clustering needs {4 * SMALLEST_CLUSTER} titles that recur; there are {recurs.sum()}.")
    encoder = SentenceTransformer(EMBEDDING_MODEL)
    vectors = encoder.encode(
        [_RANK_WORDS.sub("", title).strip(" -") or title for title in titles], normalize_embeddings=True
    )
    glossary = _glossary()
    nearest, closeness = _nearest(vectors, encoder.encode(list(glossary), normalize_embeddings=True))
    glossary_type = np.array(list(glossary.values()), dtype=object)[nearest]

    types = np.full(len(titles), OTHER, dtype=object)
    fitted = np.flatnonzero(recurs & ((glossary_type != OTHER) | (closeness < RELATED)))
    clusters = _cluster(list(titles[fitted]), vectors[fitted])
    for cluster in set(clusters) - {-1}:
        members = fitted[clusters == cluster]
        name = Counter(glossary_type[members]).most_common(1)[0][0]
        types[members[(glossary_type[members] == name) & (closeness[members] >= RELATED)]] = name
    # Clusters also join titles that only sound alike ("law clerk", "store clerk"); the glossary parts them.
    settled = (closeness >= ALIKE) | (types != OTHER)
    types[closeness >= ALIKE] = glossary_type[closeness >= ALIKE]
    anchors = np.flatnonzero(settled & recurs)
    nearest, closeness = _nearest(vectors, vectors[anchors])
    joins = ~settled & (closeness >= ALIKE) & (glossary_type == types[anchors[nearest]])
    types[joins] = glossary_type[joins]

    places = np.full((len(titles), 2), np.nan)
    places[recurs] = UMAP(min_dist=0.5, metric="cosine", random_state=SEED).fit_transform(vectors[recurs])
    table = pd.DataFrame({"title": titles, "job_type": types, "x": places[:, 0], "y": places[:, 1]})
    return JobTypes(table, _telling_words(table))


def _glossary() -> dict[str, str]:
    text = resources.files("data").joinpath("reference/job-glossary.toml").read_text("utf-8")
    return {example: name for name, examples in tomllib.loads(text).items() for example in examples.split(", ")}


def _nearest(vectors: NDArray[Any], candidates: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    similarity = vectors @ candidates.T
    return similarity.argmax(axis=1), similarity.max(axis=1)


def _cluster(titles: list[str], vectors: NDArray[Any]) -> NDArray[Any]:
    from bertopic import BERTopic
    from sklearn.cluster import HDBSCAN
    from umap import UMAP

    model = BERTopic(
        umap_model=UMAP(n_neighbors=10, n_components=5, min_dist=0.0, metric="cosine", random_state=SEED),
        hdbscan_model=HDBSCAN(
            min_cluster_size=SMALLEST_CLUSTER, min_samples=3, cluster_selection_method="leaf", copy=True
        ),
    )
    return np.array(model.fit_transform(titles, vectors)[0])


def _telling_words(table: pd.DataFrame) -> pd.DataFrame:
    from bertopic.vectorizers import ClassTfidfTransformer
    from sklearn.feature_extraction.text import CountVectorizer

    documents = table.groupby("job_type")["title"].agg(" ".join)
    vectorizer = CountVectorizer(stop_words="english")
    counts = vectorizer.fit_transform(documents)
    weights = ClassTfidfTransformer().fit(counts).transform(counts).toarray()
    vocabulary = vectorizer.get_feature_names_out()
    words = [", ".join(vocabulary[[i for i in np.argsort(-row, kind="stable")[:10] if row[i]]]) for row in weights]
    return pd.DataFrame({"job_type": documents.index, "words": words})
