import json
from itertools import pairwise

import pytest

from hf_medintake import scan
from hf_medintake.model.decoding_drug_use import STATUSES, USED
from hf_medintake.training.bundled.corpora import LABEL_FOLDER, forum_split, key, rows
from hf_medintake.training.bundled.drug_use_labels import (
    _with_human_labels,
    all_written,
    forum_rows,
    written,
)
from hf_medintake.training.bundled.drug_use_measures import forum_pairs
from hf_medintake.training.drug_use.labels import LabelledDrug, LabelledPost
from hf_medintake.training.drug_use.scoring import MISSED


@pytest.mark.parametrize(("name", "fewest"), [("forums", 14_000), ("tweets", 4_000)])
def test_the_labels_hold_no_text_and_keep_to_the_scheme(name, fewest):
    labels = rows(LABEL_FOLDER, name)
    assert len({post["key"] for post in labels}) >= fewest
    for post in labels:
        assert post.keys() <= {"key", "split", "about", "drugs"}
        places = sorted(place for drug in post["drugs"] for place in drug["at"])
        assert all(first[1] <= second[0] for first, second in pairwise(places))
        for drug in post["drugs"]:
            assert drug["status"] in (USED if drug["reactions"] else STATUSES)


def test_no_frozen_case_is_a_training_post(request):
    frozen = request.config.rootpath / "tests" / "behaviour"
    cases = {case["text"].lower() for case in rows(frozen, "status_cases")}
    cases.update((frozen / "negation_cases.txt").read_text("utf-8").lower().splitlines())
    assert not cases & {
        post.text.lower() for post in all_written() + written("terse") + written("benefits")
    }


def test_a_forum_post_is_in_one_split(tmp_path):
    posts = [{"key": key(text), "text": text} for text in map("post {}".format, range(40))]
    (tmp_path / "forums.jsonl").write_text("\n".join(map(json.dumps, posts + posts)))
    found = [(p["text"], s) for s in ("train", "test") for p in forum_rows(tmp_path, s)]
    assert len(dict(found)) == len(found) > 20
    assert all(forum_split(text) == split for text, split in found)


def test_peoples_spans_go_to_the_drug_that_was_used():
    drugs = [LabelledDrug([(0, 5)], "taking"), LabelledDrug([(9, 14)], "general")]
    post = _with_human_labels(LabelledPost("", drugs), "intake", [{"start": 20, "end": 25}])
    assert [(drug.reactions, drug.label) for drug in post.drugs] == [
        ([[(20, 25)]], None),
        ([], None),
    ]


def test_measuring_counts_missed_drugs_and_unlabelled_rows():
    drugs = [{"at": [at], "status": "taking", "reactions": []} for at in [(7, 12), (17, 21)]]
    (pairs,) = forum_pairs(scan, [{"text": "I take advil and soup and xanax", "drugs": drugs}])
    assert [(gold.status, answer is MISSED) for gold, answer in pairs] == [
        ("taking", False),
        ("taking", True),
        (None, False),
    ]
