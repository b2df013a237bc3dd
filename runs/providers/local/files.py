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
_NEEDED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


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

    if Path(model).expanduser().is_dir():
        return Path(model).expanduser()
    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError:
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and _is_whole(folder) else None


def fetch(model: str) -> Path:
    from huggingface_hub import snapshot_download

    if folder := downloaded(model):
        return folder
    require_writable()
    try:
        folder = Path(snapshot_download(model, allow_patterns=_NEEDED, ignore_patterns=["*/*"]))
    except Exception as error:  # The hub client passes on whatever its HTTP library raises.
        raise Halt(
            f"The model {model} is no folder here and could not be downloaded from huggingface.co. Check its name and "
            "the network."
        ) from error
    if not _is_whole(folder):
        raise Halt(f"The model {model} has no safetensors weights, or its download is incomplete.")
    return folder


def _is_whole(folder: Path) -> bool:
    """Shards are named model-00001-of-00003.safetensors."""
    weights = list(folder.glob("model*.safetensors"))
    expected = int(weights[0].stem.rpartition("-of-")[2]) if weights and "-of-" in weights[0].stem else 1
    return len(weights) >= expected and any(folder.glob("tokenizer*"))
