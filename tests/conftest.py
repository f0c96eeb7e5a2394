"""Shared fixtures. Every post here is model-written and model-labelled."""

import os

# Before the libraries are imported: no test may reach the network.
os.environ["HF_HUB_OFFLINE"] = "1"
# The models here are tiny, so more threads would only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"

import csv
import gc
import shutil
import sys
from itertools import product

import pytest
import torch
from hypothesis import settings
from transformers import BertConfig, BertModel, BertTokenizer

from hf_medintake import MedIntakeForSequenceClassification, MedIntakeTokenizer
from hf_medintake.cli import main
from hf_medintake.model import DrugUseTokenizer, MedIntakeForDrugUse

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TINY = {
    "word_embedding_size": 8,
    "char_embedding_size": 4,
    "char_filter_widths": (1, 3),
    "char_filter_counts": (3, 5),
    "hidden_size": 12,
}
_DRUGS = ["advil", "tylenol", "aspirin", "xanax", "motrin"]
_ENDINGS = ["today", "for my head", "again", "before work", "at lunch", "lol"]
_OPENINGS = {"intake": "i took", "possible_intake": "i need", "non_intake": "you should try"}


def pytest_collection_finish():
    """Trainer collects garbage several times a run; this spares it all that imports have made."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def rows():
    return [
        (f"{opening} {drug} {ending}", label)
        for drug, ending, (label, opening) in product(_DRUGS, _ENDINGS, _OPENINGS.items())
    ]


@pytest.fixture(scope="session")
def write_csv():
    def write(path, rows, header=("text", "label")):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture(scope="session")
def table(tmp_path_factory, rows, write_csv):
    return write_csv(tmp_path_factory.mktemp("table") / "posts.csv", rows)


@pytest.fixture(scope="session")
def tokenizer(rows):
    return MedIntakeTokenizer.train(text for text, _ in rows)


@pytest.fixture(scope="session")
def build_model(tokenizer):
    def build(**config):
        torch.manual_seed(0)
        model = MedIntakeForSequenceClassification.from_tokenizer(tokenizer, **(TINY | config))
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter, std=0.5)  # Biases too, or a lost one would not show.
        return model.eval()

    return build


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory, build_model):
    folder = tmp_path_factory.mktemp("checkpoint")
    build_model().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def drug_use_checkpoint(tmp_path_factory, tokenizer):
    folder = tmp_path_factory.mktemp("drug_use")
    torch.manual_seed(0)
    model = MedIntakeForDrugUse.from_tokenizer(DrugUseTokenizer.from_words(tokenizer.words), **TINY)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def spark():
    if not (shutil.which("java") or os.environ.get("CI_REQUIRE_ALL")):
        pytest.skip("Spark needs Java")
    from pyspark.sql import SparkSession

    options = {"spark.ui.enabled": "false", "spark.sql.execution.arrow.maxRecordsPerBatch": 20}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[2]").config(map=options).getOrCreate() as session:
            yield session


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, rows):
    """A tiny untrained BERT, standing in for a Hub encoder."""
    folder = tmp_path_factory.mktemp("encoder")
    words = sorted({word for text, _ in rows for word in text.split()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, initializer_range=0.2, **sizes)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def medintake(capsys):
    """Runs the command in this process, and returns what it printed."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert bool(status) == fails, printed.err
        if fails:
            lines = [line for line in printed.err.splitlines() if not line.startswith("Read ")]
            assert len(lines) == 1, printed.err
        return printed.err if fails else printed.out

    return run


@pytest.fixture(scope="session")
def drug_rows(rows):
    """A sheet's rows: text, drug, status and reactions."""
    statuses = {"intake": "taking", "possible_intake": "planned", "non_intake": "general"}
    return [
        (text, drug, statuses[label], "head" if "head" in text and label == "intake" else "none")
        for text, label in rows
        for drug in _DRUGS
        if drug in text
    ]


@pytest.fixture(scope="session")
def teachers(tmp_path_factory, encoder, rows, drug_rows):
    """An adapter for each task, trained on the tiny encoder."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from hf_medintake import DrugFinder
    from hf_medintake.data import LABELS
    from hf_medintake.data.corpus.drug_labels import DrugLabel
    from hf_medintake.model.text_medintake import build_backend
    from hf_medintake.training.adapters import Base, save_adapter, with_adapter
    from hf_medintake.training.drug_use.examples import example_of
    from hf_medintake.training.drug_use.labels import located
    from hf_medintake.training.drug_use.teacher import train_teacher
    from hf_medintake.training.recipe import Recipe

    folder, base = tmp_path_factory.mktemp("teachers"), Base(str(encoder), "main", 1, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hf_medintake.training.adapters.has_fast_bfloat16", lambda: False)
        labels = [DrugLabel(text, drug, status, None, ()) for text, drug, status, _ in drug_rows]
        words = build_backend()
        examples = [example_of(words, post) for post in located(DrugFinder(), labels)]
        recipe = Recipe(epochs=20, batch_size=None, learning_rate=2e-3, evaluations_per_epoch=1)
        train_teacher(
            base, folder / "drug_use", train=examples, validation=examples[:1], recipe=recipe
        )
        torch.manual_seed(0)
        model = base.load(AutoModelForSequenceClassification, num_labels=len(LABELS))
    model = with_adapter(model, base, head="classifier", task="SEQ_CLS")
    posts = AutoTokenizer.from_pretrained(encoder)(
        [r[0] for r in rows], padding=True, return_tensors="pt"
    )
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(60):
        optimiser.zero_grad()
        model(**posts, labels=torch.tensor([LABELS.index(r[1]) for r in rows])).loss.backward()
        optimiser.step()
    save_adapter(model, base, LABELS, folder / "intake")
    return {task: folder / task for task in ("intake", "drug_use")}
