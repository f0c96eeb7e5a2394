import json

import pytest
from safetensors.torch import load_file
from transformers import Trainer


@pytest.fixture(scope="session")
def results():
    return lambda folder: json.loads((folder / "results.json").read_text())


@pytest.fixture(scope="session")
def weights():
    return lambda folder: load_file(folder / "model.safetensors")


@pytest.fixture
def steps(monkeypatch):
    """Lists the training steps taken. Setting `interrupt_at` acts as Ctrl-C at that step."""

    class Steps(list):
        interrupt_at = None

    taken, training_step = Steps(), Trainer.training_step

    def step(trainer, *arguments):
        if trainer.state.global_step == taken.interrupt_at:
            taken.interrupt_at = None
            raise KeyboardInterrupt
        taken.append(trainer.state.global_step)
        return training_step(trainer, *arguments)

    monkeypatch.setattr(Trainer, "training_step", step)
    return taken
