import json
import os
import subprocess
import sys
from threading import Thread

import numpy as np
import pytest

from hf_medintake import Classifier, pretrained_path
from tests.training.hub_stand_in import Hub

POSTS = ["i took advil", "zzyzx"]

PUSH = """
import sys
from transformers import AutoModelForSequenceClassification
from hf_medintake import Classifier
from hf_medintake.cli import main

assert main(["push", sys.argv[1], "lab/pushed"]) == 0
AutoModelForSequenceClassification.from_pretrained(sys.argv[1]).push_to_hub("lab/method")
assert main(["push", sys.argv[1], "lab/method"]) == 1  # It is public.
assert Classifier.from_pretrained("lab/pushed").labels[0] == "intake"
assert main(["train", sys.argv[2], "--model", "lab/pushed", "--epochs", "1", "--output", "m"]) == 0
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
load(sys.argv[1])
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


def test_a_pushed_model_loads_without_our_package(hub, medintake, table, checkpoint, tmp_path):
    def python(script, *arguments):
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "test"}
        environment = os.environ | settings | {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1"}
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.check_output(command, env=environment, cwd=tmp_path, input=b"")

    trained = tmp_path / "trained"
    medintake("train", table, "--model", checkpoint, "--epochs", "1", "--output", trained)
    for name in ("posts.csv", "optimizer.pt", "run.log", "secrets.py"):
        (trained / name).write_text("private")
    python(PUSH, trained, table)

    assert hub.private == {"lab/pushed": True, "lab/method": False}
    pushed = hub.files["lab/pushed"]
    assert {name for name in pushed if not name.endswith("_medintake.py")} == {
        *("README.md", "config.json", "model.safetensors"),
        *("tokenizer.json", "tokenizer_config.json"),
    }
    f1 = json.loads((trained / "results.json").read_text())["validation"]["f1"]
    assert f"{f1:.3f} |" in pushed["README.md"].decode()
    assert not any(str(tmp_path).encode() in content for content in pushed.values())

    scores = json.loads(python(LOAD_TUNE_AND_LOAD, pretrained_path()).splitlines()[-1])
    folders = {"lab/pushed": trained, "lab/method": trained, "tuned": tmp_path / "tuned"}
    for name, folder in (folders | {pretrained_path(): None}).items():
        expected = Classifier.from_pretrained(folder).predict_proba(POSTS).max(axis=1)
        np.testing.assert_allclose(scores[name], expected, atol=0.03)  # Classifier is int8.
    assert scores["tuned"] != scores["lab/pushed"]
