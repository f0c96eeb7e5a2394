"""The examples in the README, the cards and the docs run as written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from pyarrow import parquet
from transformers import Trainer

from hf_medintake import sample, sample_path, scan
from hf_medintake.data import LABELS

ROOT = Path(__file__).parents[1]
CARDS = [ROOT / "model_card.md", *sorted(ROOT.glob("hf_medintake/pretrained/*/README.md"))]
PAGES = [ROOT / "README.md", *CARDS, *sorted(ROOT.glob("docs/*.md"))]


def examples(pattern):
    return [
        pytest.param(example, id=f"{page.relative_to(ROOT)}-{number}")
        for page in PAGES
        for number, example in enumerate(re.findall(pattern, page.read_text("utf-8")))
    ]


@pytest.fixture(scope="module")
def users_files(tmp_path_factory, rows, drug_rows, write_csv, encoder):
    """Every file that an example names."""
    folder = tmp_path_factory.mktemp("examples")
    for name in ("posts", "my-labelled-posts", "more-labelled-posts", "timelines/a", "timelines/b"):
        write_csv(folder / f"{name}.csv", rows)
    write_csv(folder / "mentions.csv", [(text, int("advil" in text)) for text, _ in rows])
    write_csv(folder / "my-names.csv", [("zorblax",)], header=("name",))
    for name in ("drug-posts", "timelines"):
        (folder / f"{name}.jsonl").write_text('{"text": "the bus is late"}')
    write_csv(folder / "sheet.csv", drug_rows, ("text", "drug", "status", "reactions"))
    (folder / "my-posts.jsonl").write_text("\n".join(json.dumps({"text": r[0]}) for r in rows))
    (folder / "tweets.jsonl").write_text(f'{{"id": {10**17}, "text": "took two advil"}}')
    (folder / "test.tsv").write_text("id\ttext\n1\ttook two advil\n")
    parquet.write_table(scan(sample_path()), folder / "scan.parquet")
    sheet = sample(folder / "scan.parquet", 100).to_pandas()
    sheet["label"] = ["intake" if "took" in text else "non_intake" for text in sheet["text"]]
    sheet.to_excel(folder / "labelled.xlsx", index=False)
    shutil.copy(sample_path("people"), folder / "people.csv")

    corpus = [(i, text, LABELS.index(label) + 1, "advil") for i, (text, label) in enumerate(rows)]
    for name, part in {"train": corpus[:60], "dev": corpus[60:75], "test": corpus[75:]}.items():
        write_csv(folder / "smm4h" / f"{name}.csv", part, ("tweet_id", "text", "label", "drug"))
    (folder / "run.txt").write_text("".join(f"{row[0]}\t1\n" for row in corpus[75:]))
    shutil.copytree(folder / "smm4h", folder / "CORPORA" / "intake")

    vectors = KeyedVectors(3)
    vectors.add_vectors(["took", "need", "advil"], np.eye(3))
    vectors.save_word2vec_format(folder / "vectors.bin", binary=True)
    # A folder of a Hub model's name is taken in its place.
    for name in ("FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"):
        shutil.copytree(encoder, folder / name)
    return folder


@pytest.fixture
def as_a_user(users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "work"))
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.mark.parametrize("code", examples(r"(?s)```python\n(.*?)```"))
def test_python_example(code, as_a_user, medintake, request):
    if "onnx/" in code:
        medintake("export", "--output", "onnx")
    if "pyspark" in code:
        request.getfixturevalue("spark")
    names = {}
    exec(code, names)
    assert names.keys() - {"__builtins__"}


@pytest.mark.parametrize(
    "block", examples(r"\n\n((?:    .*\n)*    .*medintake [a-z].*\n(?:    .*\n)*)")
)
def test_commands(block, as_a_user, medintake, checkpoint, monkeypatch, request):
    train = Trainer.train

    def train_briefly(trainer, **options):
        trainer.args.max_steps = trainer.args.eval_steps = trainer.args.save_steps = 1
        return train(trainer, **options)

    monkeypatch.setattr(Trainer, "train", train_briefly)
    monkeypatch.setattr("hf_medintake.training.run.require_better_than_guessing", lambda *_: None)
    monkeypatch.setattr("hf_medintake.training.publish._upload", lambda *_, public: "uploaded")
    if "--accurate" in block or "distill --unlabelled" in block:
        teachers = request.getfixturevalue("teachers")
        for module in ("runtime.accurate", "cli.distill"):
            monkeypatch.setattr(
                f"hf_medintake.{module}.teacher_path", lambda task="intake": str(teachers[task])
            )
    if "push" in block:
        shutil.copytree(checkpoint, "my-model")
    commands = re.findall(r"medintake ([a-z][^&\n]*)", block.replace("\\\n", ""))
    assert commands
    for command in commands:
        command = re.sub(r"(--seeds|--folds) \d+", r"\1 2", command)  # More show nothing more.
        medintake(*shlex.split(command, comments=True))


def test_the_readme_shows_the_real_output(medintake):
    readme = (ROOT / "README.md").read_text("utf-8")
    command, output = re.search(
        r"(?s)    medintake (predict .*?)\n.*?```text\n(.*?)```", readme
    ).groups()
    assert medintake(*shlex.split(command)) == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
