"""The vocabularies and posts here are model-written."""

import json

import numpy as np
import pytest

from hf_medintake import DrugFinder
from hf_medintake.data import as_text_array
from hf_medintake.drugs.context import are_drugs
from hf_medintake.drugs.lexicon import Lexicon
from hf_medintake.drugs.names import Entry, Kind, bundled_entry
from hf_medintake.drugs.own_names import table_of
from hf_medintake.training.bundled.corpora import key
from hf_medintake.training.bundled.names import table
from hf_medintake.training.bundled.names.build import build_tables
from hf_medintake.training.bundled.names.context_model import train_context
from hf_medintake.training.bundled.names.corpora import Corpora, LabelledPost, matched, tweet_posts
from hf_medintake.training.bundled.names.measure import measure
from hf_medintake.training.bundled.names.vocabularies import (
    Product,
    Synonym,
    Vocabularies,
    read_substances,
)
from hf_medintake.training.bundled.names.written import read_written

UNII = """Name|TYPE|UNII|Display Name
ZORBATINE [INN]|cn|1|ZORBATINE
ZORBATINE HYDROCHLORIDE [ORANGE BOOK]|cn|2|ZORBATINE HYDROCHLORIDE
ZORBLAXA|bn|2|ZORBATINE HYDROCHLORIDE
DUOQUUX COMPONENT ZORBATINE HYDROCHLORIDE|bn|2|ZORBATINE HYDROCHLORIDE
QUUXOPRIL [ORANGE BOOK]|cn|3|QUUXOPRIL
KWUXOPRIL|of|3|QUUXOPRIL
DUOQUUX COMPONENT QUUXOPRIL|cn|3|QUUXOPRIL
BLORPUMAB [PURPLE BOOK]|cn|4|BLORPUMAB
BLORPUMAB-ABCD|of|4|BLORPUMAB
CHALKITE|bn|5|SOME PIGMENT
"""
BRANDS = ["Flimbera", "Glompix", "Trundexa"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    (folder / "unii.txt").write_text(UNII.replace("|", "\t"))
    (folder / "classes.txt").write_text(
        "SSRI < antidepressant | | serotonin reuptake |\nACE inhibitor | | | *pril\n"
        "antidepressant | happy * | |\n"
    )
    (folder / "supplement.txt").write_text("zorbatine: Zorbex=zorby?\n")
    classes = ("Serotonin Reuptake Inhibitor",)
    products = [Product(b, "", ("zorbatine hydrochloride",), classes, True) for b in BRANDS]
    # The catalogue has all of one drug's brands under another.
    synonyms = [Synonym(name.lower(), "blorpumab", True) for name in [*BRANDS, "Wrongexa"]]
    synonyms.append(Synonym("snarfexa", "quuxopril injection", True))
    vocabularies = Vocabularies(read_substances(folder / "unii.txt"), products, synonyms, {})
    corpora = Corpora(["took zorblaxa"], [], [LabelledPost("Glompix won the match", [])])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "_english", lambda: ["the", "took", "zygote"])
        return build_tables(vocabularies, read_written(folder), corpora)


def test_each_name_gets_its_ingredients_in_one_spelling(tables):
    entries = {entry.name: (entry.drug, entry.brand) for entry in tables.entries}
    assert entries["zorbatine hydrochloride"] == ("zorbatine", None)
    assert entries["zorblaxa"] == ("zorbatine", "Zorblaxa")
    assert entries["zorby"] == ("zorbatine", "Zorbex")
    assert entries["kwuxopril"] == ("quuxopril", None)
    assert entries["snarfexa"] == ("quuxopril", "Snarfexa")
    assert entries["blorpumab abcd"] == ("blorpumab", None)
    assert entries["duoquux"] == ("quuxopril/zorbatine", "Duoquux")
    assert entries["happy pill"] == ("antidepressant", None)
    assert "chalkite" not in entries


def test_the_fda_overrules_the_catalogue(tables):
    drugs = {entry.name: entry.drug for entry in tables.entries}
    assert drugs["flimbera"] == "zorbatine"
    assert "wrongexa" not in drugs
    assert tables.disagreements["flimbera"] == {"ndc": "zorbatine", "catalogue": "blorpumab"}


def test_classes_come_from_the_fda_and_from_stems(tables):
    assert tables.classes["zorbatine"] == ["SSRI", "antidepressant"]
    assert tables.classes["quuxopril"] == ["ACE inhibitor"]


def test_a_name_that_labels_show_to_be_no_drug_needs_its_context(tables):
    kinds = {entry.name: entry.kind for entry in tables.entries}
    assert (kinds["glompix"], kinds["trundexa"]) == (Kind.AMBIGUOUS, Kind.SURE)


def test_the_bundled_table_has_what_is_written():
    written = read_written()
    for name, entry in written.entries.items():
        if entry.drug and name not in written.left_out:
            assert bundled_entry(name)[:3] == entry[:3]


def test_the_context_model_learns_a_names_senses():
    entries = [Entry("advil", "ibuprofen"), Entry("zorby", "zorbatine", kind=Kind.AMBIGUOUS)]
    lexicon = Lexicon(table_of(entries), as_text_array(["the"]))
    posts = [LabelledPost("swallowed zorby", [[(10, 15)]]), LabelledPost("hugged zorby", [])]
    weights = train_context(lexicon, ["swallowed advil", "hugged mum"] * 20, posts * 20)
    ((_, words, matches),) = matched(lexicon, ["I swallowed zorby", "I hugged zorby"])
    nothing = matches.take(np.zeros(2, bool))
    assert are_drugs(words, matches, nothing, lexicon, weights).tolist() == [True, False]


def test_measuring_counts_misses_and_extras():
    post = LabelledPost("took advil, qqq and zoloft", [[(5, 10)], [(12, 15)]])
    counts = measure(DrugFinder(), [post])
    assert counts["labelled mentions found"] == counts["found mentions that are labelled"] == (1, 2)


def test_labelled_tweets_leave_out_copies_of_test_tweets(tmp_path, monkeypatch):
    texts = ["took advil", "took aleve", "took nothing"]
    files = {
        "intake/train": [{"text": " took advil ", "label": "intake"}],
        "reactions/train": [{"text": "took aleve"}],
        "adr/train": [{"text": "took nothing"}],
        "drug_mention/train": [{"text": "took no label"}],
        "drug_mention/test": [{"text": "Took ALEVE!"}],
        "tweets": [{"key": key(t), "drugs": [{"at": [[5, 10]]}] * (len(t) == 10)} for t in texts],
    }
    for name, records in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    monkeypatch.setattr("hf_medintake.training.bundled.names.corpora.LABEL_FOLDER", tmp_path)
    expected = [LabelledPost("took advil", [[(5, 10)]]), LabelledPost("took nothing", [])]
    assert tweet_posts(tmp_path) == expected
