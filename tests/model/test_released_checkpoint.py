"""Version 0.1.0's `train` wrote this checkpoint from model-written posts. Never regenerate it.

Only its copies of the code are left out. `expected.json` has what that version made of some posts.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hf_medintake import Classifier, evaluate

FOLDER = Path(__file__).with_name("released_checkpoint")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
POSTS, PROBABILITIES = list(EXPECTED), list(EXPECTED.values())


def test_transformers_gives_the_same_probabilities():
    model, found = AutoModelForSequenceClassification.from_pretrained(
        FOLDER, output_loading_info=True
    )
    assert not any(found.values())
    batch = AutoTokenizer.from_pretrained(FOLDER)(POSTS, padding=True, return_tensors="pt")
    np.testing.assert_allclose(model(**batch).logits.softmax(1).tolist(), PROBABILITIES, atol=1e-5)


def test_the_runtime_gives_them_too():
    classifier = Classifier.from_pretrained(FOLDER)
    assert classifier.labels == ("other", "took", "wants")
    assert classifier.predict_proba(POSTS) == pytest.approx(np.array(PROBABILITIES), abs=0.02)


def test_its_positive_label_and_its_record_of_training_posts_are_read():
    posts = {"text": ["i took advil today", "i need zzyzx"], "label": ["took", "wants"]}
    report = evaluate(posts, model=FOLDER)
    assert (report["positive_labels"], report["without_training_texts"]["posts"]) == (["took"], 1)
