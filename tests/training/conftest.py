import json

import pytest
from safetensors.torch import load_file
from transformers import BertConfig, BertModel, BertTokenizer, Trainer


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, rows):
    """A tiny untrained BERT, standing in for a Hub encoder."""
    folder = tmp_path_factory.mktemp("encoder")
    words = sorted({word for text, _ in rows for word in text.split()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, initializer_range=0.2, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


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
