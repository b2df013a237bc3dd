"""all-MiniLM-L6-v2 through ONNX, so that placing job titles needs no torch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from evenhand.analysis.stats.intervals import Array
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable

MODEL = "Xenova/all-MiniLM-L6-v2"
_BATCH = 128
_MOST_TOKENS = 32
_DIMENSIONS = 384


class ModelMissing(UserError):
    """The model is not on this machine and could not be downloaded."""


def embed(texts: Sequence[str]) -> Array:
    """A unit vector for each short text. Downloads the model (90 MB) the first time."""
    tokenizer, session = _load()
    vectors = np.zeros((len(texts), _DIMENSIONS), dtype=np.float32)
    # Texts of like length share a batch, so little time goes on padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    for start in range(0, len(texts), _BATCH):
        batch = order[start : start + _BATCH]
        encodings = tokenizer.encode_batch([texts[index] for index in batch])
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        token_vectors = session.run(None, inputs)[0]
        without_padding = token_vectors * mask[..., None].astype(np.float32)
        vectors[batch] = without_padding.sum(axis=1)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / lengths)


def prepare() -> str:
    embed(["nurse"])
    return f"The model that sorts new job titles, {MODEL}."


@cache
def _load() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
    tokenizer.enable_truncation(_MOST_TOKENS)
    tokenizer.enable_padding()
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(_fetch("onnx/model.onnx"), providers=["CPUExecutionProvider"])
    return tokenizer, session


def _fetch(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name)
    if isinstance(cached, str):
        return cached
    require_writable()
    try:
        return str(hf_hub_download(MODEL, name))
    except Exception as error:  # The hub client passes on whatever its HTTP library raises.
        raise ModelMissing(f"The model {MODEL} (90 MB) could not be downloaded from huggingface.co") from error
