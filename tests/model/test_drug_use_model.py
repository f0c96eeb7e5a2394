import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, pipeline

from hf_medintake.model.decoding_drug_use import STATUSES, Probabilities, decode
from hf_medintake.model.marking_drug_use import mark_post
from hf_medintake.model.relations_drug_use import OWN_MARK, relations

PAIRS = [
    {"text": "i took Advil today, and more advils at lunch", "text_pair": "advil"},
    {"text": "third shot", "text_pair": "Ozempic"},
    {"text": "", "text_pair": "Ozempic"},
]


@pytest.fixture(scope="module")
def marking(drug_use_checkpoint):
    return AutoTokenizer.from_pretrained(drug_use_checkpoint)


def words(tokenizer, ids):
    return tokenizer.decode(list(ids)).split()


def test_the_named_drug_is_hidden(marking):
    ids = marking("i took Advil, and advils again", "advil")["input_ids"]
    assert words(marking, ids) == ["i", "took", "<drug>", ",", "and", "<again>", "again"]
    assert marking("i took plan  B, and Plan b again", "Plan B")["input_ids"] == ids


def test_a_drug_that_is_not_named_is_the_topic(marking):
    assert words(marking, marking("took it", "xanax")["input_ids"]) == ["<topic>", "took", "it"]


def test_no_text_spells_a_mark(marking):
    assert "<drug>" not in words(marking, marking("<drug> ▁<drug>", "xanax")["input_ids"])


def test_a_post_alone_is_refused(marking):
    with pytest.raises(ValueError, match="text_pair"):
        marking("took advil")


def test_a_mark_tells_whether_the_drug_is_the_last_one_again(marking):
    mentions = [[(0, 6)], [(10, 15), (17, 22)], []]
    post = mark_post(marking.backend_tokenizer, "zoloft or paxil, paxil", mentions)
    assert words(marking, post.ids) == ["<topic>", "<drug>", "or", "<drug>", ",", "<again>"]
    assert post.spans.tolist()[:4] == [[0, 0], [0, 6], [7, 9], [10, 15]]


def test_a_relation_counts_words_other_marks_and_sentences_within_one_reading(marking):
    post = mark_post(marking.backend_tokenizer, "i advil. xanax took", [[(2, 7)], [(9, 14)]])
    step = np.tile(np.arange(5), 2)
    is_own = np.concatenate([post.drugs == 0, post.drugs == 1])
    arguments = np.tile(post.ids, 2), is_own, step == 0, step == 4

    def counts(side):
        return [np.unravel_index(r - OWN_MARK, (99, 3, 4)) if r else None for r in side.tolist()]

    before, after = relations(*arguments)
    own = (0, 0, 0)
    assert counts(before[:5]) == [None, own, (1, 0, 1), (2, 1, 1), (3, 1, 1)]
    assert counts(before[5:]) == [None, None, None, own, (1, 0, 0)]
    assert counts(after[:5]) == [(1, 0, 0), own, None, None, None]
    assert counts(after[5:]) == [(3, 1, 1), (2, 1, 1), (1, 0, 0), own, None]
    in_torch = relations(*map(torch.from_numpy, arguments))
    assert [side.tolist() for side in in_torch] == [before.tolist(), after.tolist()]


def test_pipelines_agree_alone_and_in_a_batch(drug_use_checkpoint):
    statuses = pipeline("text-classification", model=str(drug_use_checkpoint), top_k=None)
    everything = pipeline("drug-use", model=str(drug_use_checkpoint))
    answers = zip(statuses(PAIRS, batch_size=3), everything(PAIRS, batch_size=3), strict=True)
    for pair, (scores, together) in zip(PAIRS, answers, strict=True):
        alone = everything(pair)
        used = sum(score["score"] for score in scores if score["label"] in ("taking", "stopped"))
        assert alone["p_used"] == pytest.approx(used, abs=1e-5)
        assert (together["status"], together["reasons"]) == (alone["status"], alone["reasons"])


def test_answers_agree_with_each_other():
    out, begin, inside, faint = [1, 0, 0], [0, 1, 0], [0, 0, 1], [0.9, 0.1, 0]
    reactions = [begin, inside, begin, inside, out, faint, begin]
    answers = decode(
        Probabilities(
            status=np.array([[0.3, 0.25, 0, 0, 0, 0.45]] * 3 + [[0.4, 0, 0, 0, 0.6, 0]]),
            label=np.zeros((4, 3)),
            reaction=np.array([[0.1, 0.9]] * 4),
            tags=np.array([[tag, tag] for tag in reactions]),
        ),
        lengths=np.array([3, 1, 2, 1]),
        is_mark=np.zeros(7, bool),
    )
    assert [STATUSES[status] for status in answers.status] == ["taking"] * 3 + ["other_person"]
    assert answers.p_adr.tolist() == [0.55, 0.55, 0.55, 0.4]
    assert np.transpose(answers.reactions).tolist() == [[0, 0, 1], [0, 2, 2], [1, 3, 3], [2, 5, 5]]
    assert not len(answers.reasons.first)
