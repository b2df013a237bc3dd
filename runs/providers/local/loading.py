"""How transformers loads any model here, whether it writes or scores."""

from typing import Any

import torch
import transformers

# The files are fetched beforehand, and a model's own code is never run.
LOAD_OPTIONS: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
# The context of a model whose configuration names none.
UNLIMITED_TOKENS = 1 << 20


def silence_transformers() -> None:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def best_device() -> torch.device:
    """A GPU where there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
