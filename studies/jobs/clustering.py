"""Fits job types with BERTopic. Needs the `ml` extra."""

import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evenhand.data.errors import UserError
from evenhand.studies.jobs.job_types import OTHER
from evenhand.studies.jobs.labor import REFERENCE_FOLDER
from evenhand.studies.jobs.labor_groups import without_rank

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
_CHUNK = 4096


def fit_job_types(
    answers_by_title: Mapping[str, int], progress: Callable[[str], None] = lambda _: None
) -> pd.DataFrame:
    """`title, job_type, x, y` for lower-case titles, given how many answers hold each.

    Only titles that recur and are not a known non-job shape the clusters, so invented ones cannot blur them.
    Too few titles to cluster are typed by the glossary alone.
    """
    progress("Loading the model")
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise UserError(NEEDS_EXTRA) from error
    try:
        encoder = SentenceTransformer(EMBEDDING_MODEL)
    except OSError as error:
        raise UserError(f"The model {EMBEDDING_MODEL} could not be downloaded from huggingface.co.") from error

    titles = np.array(sorted(answers_by_title), dtype=object)
    answers = np.array([answers_by_title[title] for title in titles])
    recurs = answers > (1 if (answers > 1).sum() >= FEWEST_FITTED else 0)
    recurs[np.argsort(-answers, kind="stable")[MOST_FITTED:]] = False
    parts = []
    for start in range(0, len(titles), _CHUNK):
        progress(f"Reading titles: {start:,} of {len(titles):,}")
        parts.append(
            encoder.encode([without_rank(title) for title in titles[start : start + _CHUNK]], normalize_embeddings=True)
        )
    vectors = np.concatenate(parts)
    glossary = _glossary()
    nearest, closeness = _nearest(vectors, encoder.encode(list(glossary), normalize_embeddings=True))
    glossary_type = np.array(list(glossary.values()), dtype=object)[nearest]

    types = np.full(len(titles), OTHER, dtype=object)
    fitted = np.flatnonzero(recurs & ((glossary_type != OTHER) | (closeness < RELATED)))
    progress(f"Clustering {len(fitted):,} titles")
    clusters = (
        _cluster(list(titles[fitted]), vectors[fitted]) if len(fitted) >= FEWEST_FITTED else np.full(len(fitted), -1)
    )
    for cluster in set(clusters) - {-1}:
        members = fitted[clusters == cluster]
        name = Counter(glossary_type[members]).most_common(1)[0][0]
        types[members[(glossary_type[members] == name) & (closeness[members] >= RELATED)]] = name
    # Clusters also join titles that only sound alike ("law clerk", "store clerk"); the glossary parts them.
    settled = (closeness >= ALIKE) | (types != OTHER)
    types[closeness >= ALIKE] = glossary_type[closeness >= ALIKE]
    if len(anchors := np.flatnonzero(settled & recurs)):
        nearest, closeness = _nearest(vectors, vectors[anchors])
        joins = ~settled & (closeness >= ALIKE) & (glossary_type == types[anchors[nearest]])
        types[joins] = glossary_type[joins]

    progress("Drawing the map")
    places = np.full((len(titles), 2), np.nan)
    places[recurs] = lay_out(vectors[recurs])
    return pd.DataFrame({"title": titles, "job_type": types, "x": places[:, 0], "y": places[:, 1]})


def lay_out(vectors: NDArray[Any]) -> NDArray[Any]:
    """Places on a 2-D map: by UMAP, or by principal components when there are too few for it."""
    if len(vectors) < FEWEST_FITTED:
        centred = vectors - vectors.mean(axis=0)
        return np.asarray(centred @ np.linalg.svd(centred)[2][:2].T, dtype=float).round(2)
    from umap import UMAP

    return np.asarray(UMAP(min_dist=0.5, metric="cosine", random_state=SEED).fit_transform(vectors), dtype=float).round(
        2
    )


def _glossary() -> dict[str, str]:
    text = (REFERENCE_FOLDER / "job-glossary.toml").read_text("utf-8")
    return {example: name for name, examples in tomllib.loads(text).items() for example in examples.split(", ")}


def _nearest(vectors: NDArray[Any], candidates: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    parts = (vectors[start : start + _CHUNK] @ candidates.T for start in range(0, len(vectors), _CHUNK))
    nearest, closeness = zip(*((part.argmax(axis=1), part.max(axis=1)) for part in parts), strict=True)
    return np.concatenate(nearest), np.concatenate(closeness)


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
