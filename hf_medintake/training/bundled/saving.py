"""Writing a bundled model's folder."""

from pathlib import Path
from typing import Any

import numpy as np

from ...data.corpus.seen import save_seen


def save_in_half(folder: Path, model: Any, tokenizer: Any, seen: np.ndarray) -> None:
    """Weights are stored as float16. The config still says float32, which is how they load."""
    tokenizer.save_pretrained(folder)
    halves = {k: v.half() if v.is_floating_point() else v for k, v in model.state_dict().items()}
    model.save_pretrained(folder, state_dict=halves)
    save_seen(folder, seen)
