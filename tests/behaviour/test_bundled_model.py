"""How the bundled model behaves on model-written, model-labelled posts that it never trained on."""

import csv
import json
import re
from itertools import cycle, islice
from pathlib import Path

import pytest
import torch
from transformers import AutoTokenizer, pipeline

from hf_medintake import Classifier, MedIntakeError, pretrained_path, scan
from hf_medintake.pretrained import TASKS

with Path(__file__).with_name("model_written_posts.tsv").open(encoding="utf-8") as file:
    POSTS = list(csv.DictReader(file, delimiter="\t"))
CARD = Path(__file__).parents[2] / "model_card.md"

DIARY = [
    "We drove up to the lake on Saturday and the traffic was awful.",
    "My sister brought her new puppy, who barked at every duck.",
    "I took a lot of photos and then we had sandwiches on the pier.",
    "Work has been busy since the new manager started.",
    "Tomorrow I need to call the landlord about the kitchen tap.",
    "The book I am reading is slow, but I like the characters.",
]


@pytest.fixture(scope="module", params=["Classifier", "pipeline"])
def predict(request):
    if request.param == "Classifier":
        return Classifier.from_pretrained().predict
    classify = pipeline("text-classification", model=pretrained_path())
    return lambda texts: [result["label"] for result in classify(texts)]


@pytest.mark.parametrize("behaviour", sorted({post["behaviour"] for post in POSTS}))
def test_the_card_states_each_pass_rate(predict, behaviour):
    posts = [post for post in POSTS if post["behaviour"] == behaviour]
    labels = predict([post["text"] for post in posts])
    passed = sum(label in p["accepted"].split() for p, label in zip(posts, labels, strict=True))
    row = re.search(
        rf"^\| {behaviour} \|.* (\d+) of (\d+) \|$", CARD.read_text("utf-8"), re.M | re.I
    )
    assert (passed, len(posts)) == (int(row[1]), int(row[2]))
    assert passed >= 0.8 * len(posts)


def test_a_denied_intake_is_not_intake(predict):
    posts = Path(__file__).with_name("negation_cases.txt").read_text("utf-8").splitlines()
    assert predict(posts).count("intake") <= 0.15 * len(posts)


def test_plain_posts_get_their_status():
    with Path(__file__).with_name("status_cases.jsonl").open(encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines]
    rows = scan([case["text"] for case in cases]).to_pylist()
    found = {(row["row"], row["status"]) for row in rows}
    right = sum((row, case["drugs"][0]["status"]) in found for row, case in enumerate(cases))
    assert right >= 0.85 * len(cases)


def test_a_nap_is_not_a_drug(predict):
    assert predict(["just took a nap", "just took an advil"]) == ["non_intake", "intake"]


@pytest.mark.parametrize("words", [200, 2_000, 8_000])
def test_long_posts_are_read_to_the_end(predict, words):
    diary = " ".join(islice(cycle(" ".join(DIARY).split()), words)) + "."
    intake = "I just took two advil for my headache."
    posts = [diary, f"{diary} {intake}", f"{intake} {diary}"]
    assert predict(posts) == ["non_intake", "intake", "intake"]


@pytest.mark.parametrize(
    ("task", "negative", "positive"),
    [
        ("drug_mention", "just took a nap", "just took an advil"),
        ("adr", "picked up my sertraline today", "sertraline makes me so dizzy and sick"),
    ],
)
def test_class_1_is_positive_in_float32_through_both_interfaces(task, negative, positive):
    classifier = Classifier.from_pretrained(pretrained_path(task))
    probabilities = classifier.predict_proba([negative, positive])
    assert probabilities.argmax(axis=1).tolist() == [0, 1]
    classify = pipeline("text-classification", model=pretrained_path(task))
    assert classify.model.dtype == torch.float32
    assert classify(positive) == [
        {"label": classifier.labels[1], "score": pytest.approx(probabilities[1, 1], abs=0.03)}
    ]


def test_the_complaint_is_not_the_reaction():
    posts = ["took two advil for this awful headache", "the advil I took made me so nauseous"]
    assert Classifier.from_pretrained(pretrained_path("adr")).predict(posts) == ["no_adr", "adr"]


def test_each_has_a_card():
    assert all(Path(pretrained_path(task), "README.md").exists() for task in TASKS[1:])
    with pytest.raises(MedIntakeError, match="intake, drug_use, drug_mention, adr"):
        pretrained_path("other")


@pytest.mark.parametrize("task", TASKS)
def test_it_names_no_one(task):
    words = AutoTokenizer.from_pretrained(pretrained_path(task)).words
    assert [word for word in words if re.search(r"@.|://|\d{4}", word)] == ["@user"]
