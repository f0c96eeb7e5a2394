"""What is kept of a run: predictions and times, and neither a post nor a model."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from transformers import set_seed

from ..data import atomic_file
from .trial import System, Trial


@dataclass(frozen=True)
class Outcome:
    predictions: list[int]
    training_seconds: float
    training_cpu_seconds: float
    predicting_seconds: float

    @classmethod
    def measure(cls, system: System, trial: Trial, texts: list[str]) -> Self:
        set_seed(trial.seed)
        started, cpu_started = time.perf_counter(), time.process_time()
        predict = system(trial)
        trained, cpu_seconds = time.perf_counter(), time.process_time() - cpu_started
        predictions = predict(texts).argmax(axis=1).tolist()
        return cls(predictions, trained - started, cpu_seconds, time.perf_counter() - trained)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """`None` if the file is missing or damaged: the run is then made again."""
        try:
            return cls(**json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def save(self, path: Path) -> None:
        with atomic_file(path) as file:
            file.write(json.dumps(asdict(self)).encode())
