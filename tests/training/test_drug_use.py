import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from hf_medintake import DrugFinder, evaluate, scan
from hf_medintake.data.corpus.drug_labels import DrugLabel
from hf_medintake.model.heads_drug_use import DrugUseLogits
from hf_medintake.training.drug_use.examples import example_of
from hf_medintake.training.drug_use.labels import LabelledDrug, LabelledPost, located
from hf_medintake.training.drug_use.loss import drug_use_loss, stack_targets
from hf_medintake.training.drug_use.scoring import MISSED, drug_use_scores, span_scores
from hf_medintake.training.drug_use.variation import joined, surrounded, with_names_shown

COLUMNS = ("text", "drug", "status", "reactions")
QUICK = ["--epochs", "25", "--batch-size", "1", "--learning-rate", "0.05"]


@pytest.fixture(scope="module")
def marking(drug_use_checkpoint):
    return AutoTokenizer.from_pretrained(drug_use_checkpoint)


def test_a_sheet_fine_tunes_the_model(
    medintake, drug_rows, write_csv, drug_use_checkpoint, tmp_path
):
    sheet, tuned = write_csv(tmp_path / "sheet.csv", drug_rows, COLUMNS), tmp_path / "tuned"
    printed = medintake("train", sheet, "--model", drug_use_checkpoint, "--output", tuned, *QUICK)
    assert "Starting model" in printed and "18 posts not trained on" in printed
    report = evaluate(sheet, model=tuned)
    assert (report["rows"], report["rows_trained_on"]) == (18, 72)
    assert report["drug_use"]["status"]["f1"] == 1
    assert "1.000" in medintake("evaluate", sheet, "--model", tuned)
    assert scan(["i need advil today"], model=tuned)["status"].to_pylist() == ["planned"]
    assert "text_pair" in (tuned / "README.md").read_text()

    # Training that does harm leaves the weights as they were.
    others = [(f"{text} friend", *rest) for text, *rest in drug_rows]
    command = ["train", write_csv(tmp_path / "more.csv", others, COLUMNS), "--model", tuned]
    medintake(*command, "--output", tmp_path / "harmed", "--learning-rate", "30", "--epochs", "1")
    weights = [
        (folder / "model.safetensors").read_bytes() for folder in (tuned, tmp_path / "harmed")
    ]
    assert weights[0] == weights[1]


@pytest.mark.parametrize("task", ["intake", "drug_use"])
def test_distilling_needs_no_labels(
    medintake, task, table, teachers, checkpoint, drug_use_checkpoint, tmp_path, results
):
    start = checkpoint if task == "intake" else drug_use_checkpoint
    command = ["distill", "--unlabelled", table, "--model", start, "--teacher", teachers[task]]
    quick = QUICK if task == "drug_use" else ["--batch-size", "8", "--learning-rate", "0.03"]
    assert "agreement with the teacher" in medintake(*command, "--output", tmp_path / "m", *quick)
    saved = results(tmp_path / "m")
    scores = saved["validation"] if task == "intake" else saved["drug_use"]["tuned"]["status"]
    assert saved["kept"] == "trained" and scores["f1"] > 0.85


def test_a_label_finds_every_name_of_its_drug_and_hides_the_others():
    text = "Advil, I mean ibuprofen, hurt my gut; xanax did not"
    labels = [
        DrugLabel(
            text, "ibuprofen", "taking", reaction_mentions=("hurt my gut",), reasons=("pain",)
        ),
        DrugLabel(text, "Ozempic", reaction_mentions=("stomach ache",)),
    ]
    named, topic = located(DrugFinder(), labels)
    assert named.drugs == [
        LabelledDrug([(0, 5), (14, 23)], "taking", None, [[(25, 36)]], None, True),
        LabelledDrug([(38, 43)]),
    ]
    assert (topic.drugs[0].at, topic.drugs[0].reactions, topic.drugs[0].has_reaction) == (
        [],
        None,
        True,
    )


def test_what_is_not_labelled_adds_no_loss(marking):
    (post,) = located(DrugFinder(), [DrugLabel("i took advil", "advil", "stopped")])
    targets = stack_targets([example_of(marking.backend_tokenizer, post)])
    logits = DrugUseLogits(torch.zeros(1, 6), *(torch.randn_like(part) for part in targets[1:]))
    assert drug_use_loss(logits, targets).item() == pytest.approx(np.log(6))


def test_shown_names_stay_one_word_each(marking):
    drugs = [
        LabelledDrug([(9, 15)], "planned"),
        LabelledDrug([(0, 5), (19, 25), (29, 34)], "taking"),
    ]
    post = LabelledPost("advil or plan b or motrin or Advil", drugs)
    shown = with_names_shown(marking, example_of(marking.backend_tokenizer, post), 1)
    assert marking.decode(shown.post.ids) == "<drug> or plan or motrin or <again>"
    assert shown.post.drugs.tolist() == [0, -1, -1, -1, -1, -1, 0]
    assert shown.targets.status.argmax(axis=1).tolist() == [0]


def test_labels_move_with_their_words():
    post = LabelledPost("advil hurt", [LabelledDrug([(0, 5)], "taking", reactions=[[(6, 10)]])])
    text, (drug,) = surrounded(post, "Late bus. ", ". Bye")
    assert [text[start:end] for start, end in (*drug.at, *drug.reactions[0])] == ["advil", "hurt"]
    assert drug.reasons is None
    twice = joined(post, ", ", post)
    assert [drug.reactions for drug in twice.drugs] == [
        [[(6, 10)]],
        [[(18, 22)]],
    ]


def test_a_span_counts_once():
    gold = [[(0, 4)], [(6, 9), (30, 33)], [(12, 15)]]
    scores = span_scores([(gold, [[(2, 8)], [(20, 22)]]), ([[(0, 9)]], [[(0, 2)], [(5, 9)]])])
    assert (scores["precision"], scores["recall"]) == (pytest.approx(2 / 3), pytest.approx(2 / 4))


def test_a_missed_drug_counts_as_wrong():
    taking, stopped = (LabelledDrug([], status, reactions=[]) for status in ("taking", "stopped"))
    scores = drug_use_scores(
        [(taking, taking), (stopped, MISSED), (stopped, stopped), (taking, stopped)]
    )
    assert (scores["status"]["f1"], scores["stopped"]["f1"]) == (0.5, 0.5)
