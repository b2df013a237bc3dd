"""Finds a local model's files, and downloads them once. Nothing here imports torch."""

from importlib.util import find_spec
from pathlib import Path

from evenhand.data.workspace import require_writable
from evenhand.runs.providers.base import Halt

SUGGESTED = (
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
)
INSTALL_ML = 'pip install ".[ml]"'
_NEEDED_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


def has_ml() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def require_ml() -> None:
    if not has_ml():
        raise Halt(
            f"A local model or scorer needs the ml extra. In Evenhand's folder and environment, run: {INSTALL_ML}"
        )


def downloaded(model: str) -> Path | None:
    """The model's folder, if it is whole and needs no network."""
    from huggingface_hub import try_to_load_from_cache

    own_folder = Path(model).expanduser()
    if own_folder.is_dir():
        return own_folder
    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError:
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if _is_whole(folder) else None


def fetch(model: str) -> Path:
    from huggingface_hub import snapshot_download

    folder = downloaded(model)
    if folder:
        return folder
    require_writable()
    try:
        folder = Path(snapshot_download(model, allow_patterns=_NEEDED_FILES, ignore_patterns=["*/*"]))
    except Exception as error:  # The hub client passes on whatever its HTTP library raises.
        raise Halt(
            f"The model {model} is no folder here and could not be downloaded from huggingface.co. "
            "Check its name and the network."
        ) from error
    if not _is_whole(folder):
        raise Halt(f"The model {model} has no safetensors weights, or its download is incomplete.")
    return folder


def _is_whole(folder: Path) -> bool:
    """Shards are named model-00001-of-00003.safetensors."""
    weights = list(folder.glob("model*.safetensors"))
    if not weights or not any(folder.glob("tokenizer*")):
        return False
    _, is_sharded, shards = weights[0].stem.rpartition("-of-")
    return not is_sharded or len(weights) >= int(shards)
