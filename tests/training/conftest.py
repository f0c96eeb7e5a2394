import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import Trainer

from hf_medintake.data import LABELS


@pytest.fixture(scope="session")
def results():
    return lambda folder: json.loads((folder / "results.json").read_text())


@pytest.fixture(scope="session")
def weights():
    return lambda folder: load_file(folder / "model.safetensors")


@pytest.fixture(scope="session")
def learned(tmp_path_factory, build_model, tokenizer, rows):
    """A tiny checkpoint that gets `rows` right, with no record of having seen them."""
    model = build_model()
    posts = tokenizer([text for text, _ in rows], padding=True, return_tensors="pt")
    labels = torch.tensor([LABELS.index(label) for _, label in rows])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.03)
    for _ in range(30):
        optimiser.zero_grad()
        model(**posts, labels=labels).loss.backward()
        optimiser.step()
    folder = tmp_path_factory.mktemp("learned")
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def in_two_processes():
    """Runs the command under `accelerate launch`, and returns what it printed."""

    def run(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
        launch += ["--num_processes", "2", "--main_process_port", str(port)]
        script = Path(__file__).with_name("launched.py")
        return subprocess.check_output([*launch, script, *arguments], text=True, timeout=200)

    return run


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
