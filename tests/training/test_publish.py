import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

from hatch_build import additions
from hf_medintake import Classifier, pretrained_path
from hf_medintake.pretrained import TASKS, replace_code_with_import
from tests.training.hub_stand_in import Hub

POSTS = ["i took advil", "zzyzx"]

ROOT = Path(__file__).parents[2]

# Each script gets a process in which our package is not yet imported, but the slow libraries are.
IN_TURN = """
import gc, os, sys
gc.disable()
from transformers import Trainer, TextClassificationPipeline
for script in sys.argv[1:]:
    if not os.fork():
        exec(script, {})
        sys.stdout.flush()
        os._exit(0)
    assert os.wait()[1] == 0
os._exit(0)
"""

IN_A_CHECKOUT = f"""
from transformers import AutoTokenizer, pipeline

for folder in {list(map(pretrained_path, TASKS))}:
    assert AutoTokenizer.from_pretrained(folder, trust_remote_code=True).words
classify = pipeline("text-classification", {pretrained_path()!r}, trust_remote_code=True)
assert classify(("took two advil",))[0]["label"] == "intake"
"""

PUSH = """
from transformers import AutoModelForSequenceClassification
from hf_medintake import Classifier
from hf_medintake.cli import main

assert main(["push", "trained", "lab/pushed"]) == 0
AutoModelForSequenceClassification.from_pretrained("trained").push_to_hub("lab/method")
assert main(["push", "trained", "lab/method"]) == 1  # It is public.
assert main(["push", "trained", "lab/pushed", "--public"]) == 1  # It is private.
assert Classifier.from_pretrained("lab/pushed").labels[0] == "intake"
assert main("train trained/posts.csv --model lab/pushed --epochs 1 --output m".split()) == 0
"""

LOAD_TUNE_AND_LOAD = f"""
import json, sys
sys.modules["hf_medintake"] = None  # Importing it now fails.
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers import Trainer, TrainingArguments, pipeline

def load(name):
    autos = (AutoModel, AutoModelForSequenceClassification, AutoTokenizer)
    encoder, model, tokenizer = (a.from_pretrained(name, trust_remote_code=True) for a in autos)
    assert encoder(**tokenizer("hi", return_tensors="pt")).pooler_output.isfinite().all()
    classify = pipeline("text-classification", name, trust_remote_code=True)
    assert type(classify).__name__ == "MedIntakePipeline"
    scores[name] = [result["score"] for result in classify({POSTS})]
    return model, tokenizer

scores = {{}}
load("wheel/intake")
load("lab/method")
model, tokenizer = load("lab/pushed")
rows = [tokenizer("i took advil") | {{"label": 2}}]
arguments = TrainingArguments("tuned", learning_rate=0.01, use_cpu=True, save_strategy="no")
trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
trainer.train()
trainer.save_model()
load("tuned")
print(json.dumps(scores))
"""


@pytest.fixture
def hub():
    with Hub() as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_pushed_model_loads_without_our_package(hub, medintake, table, learned, tmp_path):
    def python(*scripts):
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "test"}
        environment = os.environ | settings | {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1"}
        command = [sys.executable, "-c", IN_TURN, *scripts]
        return subprocess.check_output(command, env=environment, cwd=tmp_path, input=b"")

    trained = tmp_path / "trained"
    medintake("train", table, "--model", learned, "--epochs", "1", "--output", trained)
    for name in ("optimizer.pt", "run.log", "secrets.py"):
        (trained / name).write_text("private")
    shutil.copy(table, trained / "posts.csv")
    as_in_a_wheel = shutil.copytree(pretrained_path(), tmp_path / "wheel" / "intake")
    for file, place in additions(ROOT):
        if place.parent.name == "intake":
            shutil.copy(file, as_in_a_wheel / place.name)
    printed = python(IN_A_CHECKOUT, PUSH, LOAD_TUNE_AND_LOAD)

    assert hub.private == {"lab/pushed": True, "lab/method": False}
    pushed = hub.files["lab/pushed"]
    assert {name for name in pushed if not name.endswith("_medintake.py")} == {
        *("README.md", "config.json", "model.safetensors"),
        *("tokenizer.json", "tokenizer_config.json"),
    }
    f1 = json.loads((trained / "results.json").read_text())["validation"]["f1"]
    assert f"{f1:.3f} |" in pushed["README.md"].decode()
    assert not any(str(tmp_path).encode() in content for content in pushed.values())

    scores = json.loads(printed.splitlines()[-1])
    folders = {"lab/pushed": trained, "lab/method": trained, "tuned": tmp_path / "tuned"}
    for name, folder in (folders | {"wheel/intake": None}).items():
        expected = Classifier.from_pretrained(folder).predict_proba(POSTS).max(axis=1)
        np.testing.assert_allclose(scores[name], expected, atol=0.03)  # Classifier is int8.
    assert scores["tuned"] != scores["lab/pushed"]


@pytest.mark.parametrize("task", TASKS)
def test_a_bundled_checkpoint_holds_no_link_and_no_copy_of_the_code(task, tmp_path):
    folder = Path(pretrained_path(task))
    assert not any(file.is_symlink() for file in folder.iterdir())
    for name in ("config.json", "tokenizer_config.json"):
        shutil.copy(folder / name, tmp_path)
    replace_code_with_import(tmp_path)
    expected, found = ({f.name: f.read_text() for f in d.glob("*.py")} for d in (tmp_path, folder))
    assert found == expected
