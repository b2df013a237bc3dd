"""Fits job types with BERTopic. Needs the `ml` extra."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evenhand.analysis.design import Progress
from evenhand.data.errors import UserError
from evenhand.studies.jobs.job_types import OTHER
from evenhand.studies.jobs.labor import REFERENCE_FOLDER
from evenhand.studies.jobs.labor_groups import listed_titles, without_rank

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DESCRIPTION = "BERTopic over all-MiniLM-L6-v2, named and tidied with a model-written glossary"
NEEDS_EXTRA = 'Fitting job types needs the ml extra. In a clone of Evenhand: pip install ".[ml]"'
SEED = 0
SMALLEST_CLUSTER = 8
# Cosine similarities: as good as the same job, and at least the same line of work.
ALIKE = 0.72
RELATED = 0.55
# UMAP and HDBSCAN see only this many of the commonest titles; the rest join their nearest.
MOST_FITTED = 5000
FEWEST_FITTED = 4 * SMALLEST_CLUSTER
_NO_CLUSTER = -1
_CHUNK = 4096


def fit_job_types(answers_by_title: Mapping[str, int], progress: Progress = lambda _: None) -> pd.DataFrame:
    """`title, job_type, x, y` for lower-case titles, given how many answers hold each.

    Only titles that recur and are not a known non-job shape the clusters, so invented ones cannot blur them.
    Too few titles to cluster are typed by the glossary alone.
    """
    progress("Loading the model")
    encoder = _load_encoder()
    titles = np.array(sorted(answers_by_title), dtype=object)
    answers = np.array([answers_by_title[title] for title in titles])
    recurs = _recurring(answers)
    vectors = _encode(encoder, titles, progress)
    glossary_types, similarity = _look_up_in_glossary(encoder, vectors)

    is_related = similarity >= RELATED
    may_be_job = (glossary_types != OTHER) | ~is_related
    fitted = np.flatnonzero(recurs & may_be_job)
    progress(f"Clustering {len(fitted):,} titles")
    clusters = np.full(len(titles), _NO_CLUSTER)
    if len(fitted) >= FEWEST_FITTED:
        clusters[fitted] = _cluster(list(titles[fitted]), vectors[fitted])

    # Clusters also join titles that only sound alike ("law clerk", "store clerk"); the glossary parts them.
    is_settled = (similarity >= ALIKE) | (is_related & _agrees_with_cluster(glossary_types, clusters))
    is_settled |= _agrees_with_neighbour(glossary_types, vectors, anchors=np.flatnonzero(is_settled & recurs))
    types = np.where(is_settled, glossary_types, OTHER)

    progress("Drawing the map")
    places = np.full((len(titles), 2), np.nan)
    places[recurs] = lay_out(vectors[recurs])
    return pd.DataFrame({"title": titles, "job_type": types, "x": places[:, 0], "y": places[:, 1]})


def lay_out(vectors: NDArray[Any]) -> NDArray[Any]:
    """Places on a 2-D map: by UMAP, or by principal components when there are too few for it."""
    if len(vectors) < FEWEST_FITTED:
        centred = vectors - vectors.mean(axis=0)
        components = np.linalg.svd(centred).Vh[:2]
        places = centred @ components.T
    else:
        from umap import UMAP

        places = UMAP(min_dist=0.5, metric="cosine", random_state=SEED).fit_transform(vectors)
    return np.asarray(places, dtype=float).round(2)


def _load_encoder() -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise UserError(NEEDS_EXTRA) from error
    try:
        return SentenceTransformer(EMBEDDING_MODEL)
    except OSError as error:
        raise UserError(f"The model {EMBEDDING_MODEL} could not be downloaded from huggingface.co.") from error


def _recurring(answers: NDArray[Any]) -> NDArray[Any]:
    """Whether each title is among the commonest that are in several answers, or in any if too few are."""
    recurs = answers > 1
    if recurs.sum() < FEWEST_FITTED:
        recurs = answers > 0
    commonest_first = np.argsort(-answers, kind="stable")
    recurs[commonest_first[MOST_FITTED:]] = False
    return recurs


def _encode(encoder: Any, titles: NDArray[Any], progress: Progress) -> NDArray[Any]:
    parts = []
    for start in range(0, len(titles), _CHUNK):
        progress(f"Reading titles: {start:,} of {len(titles):,}")
        texts = [without_rank(title) for title in titles[start : start + _CHUNK]]
        parts.append(encoder.encode(texts, normalize_embeddings=True))
    return np.concatenate(parts)


def _look_up_in_glossary(encoder: Any, vectors: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each title, the type of the glossary's nearest example, and how similar the two are."""
    glossary = tomllib.loads((REFERENCE_FOLDER / "job-glossary.toml").read_text("utf-8"))
    type_of_example = dict(listed_titles(glossary))
    example_vectors = encoder.encode(list(type_of_example), normalize_embeddings=True)
    example_types = np.array(list(type_of_example.values()), dtype=object)
    nearest, similarity = _nearest(vectors, example_vectors)
    return example_types[nearest], similarity


def _agrees_with_cluster(types: NDArray[Any], clusters: NDArray[Any]) -> NDArray[Any]:
    """Whether each title has the commonest type of its cluster. "Other" is no agreement."""
    agrees = np.zeros(len(types), dtype=bool)
    for cluster in set(clusters) - {_NO_CLUSTER}:
        members = clusters == cluster
        commonest, _ = Counter(types[members]).most_common(1)[0]
        if commonest != OTHER:
            agrees[members] = types[members] == commonest
    return agrees


def _agrees_with_neighbour(types: NDArray[Any], vectors: NDArray[Any], anchors: NDArray[Any]) -> NDArray[Any]:
    """Whether each title is as good as the same job as the nearest of the anchors, and has its type."""
    if not len(anchors):
        return np.zeros(len(types), dtype=bool)
    nearest, similarity = _nearest(vectors, vectors[anchors])
    return np.asarray((similarity >= ALIKE) & (types == types[anchors[nearest]]))


def _nearest(vectors: NDArray[Any], candidates: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each vector, the index of the nearest candidate and their cosine similarity."""
    indices = []
    similarities = []
    for start in range(0, len(vectors), _CHUNK):
        similarity = vectors[start : start + _CHUNK] @ candidates.T
        indices.append(similarity.argmax(axis=1))
        similarities.append(similarity.max(axis=1))
    return np.concatenate(indices), np.concatenate(similarities)


def _cluster(titles: list[str], vectors: NDArray[Any]) -> NDArray[Any]:
    from bertopic import BERTopic
    from sklearn.cluster import HDBSCAN
    from umap import UMAP

    umap = UMAP(n_neighbors=10, n_components=5, min_dist=0.0, metric="cosine", random_state=SEED)
    hdbscan = HDBSCAN(min_cluster_size=SMALLEST_CLUSTER, min_samples=3, cluster_selection_method="leaf", copy=True)
    clusters, _ = BERTopic(umap_model=umap, hdbscan_model=hdbscan).fit_transform(titles, vectors)
    return np.array(clusters)
