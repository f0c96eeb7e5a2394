import socket

import datasets
import pytest

from hf_medintake.data import LABELS, read_labelled
from hf_medintake.data.corpus.smm4h import load_smm4h, prepare
from hf_medintake.errors import MedIntakeError

TRAIN = (
    '901\tann\tmed-int-1\t1\t"took two advil\n'
    "902\tbob\tmed-int-2\t2\tNA\n"
    '903\tcat\tmed-int-3\t3\the said "no"\n'
    "904\tdan\tmed-int-4\t3\tNot Available\n"
)
TEXTS = ['"took two advil', "NA", 'he said "no"']


@pytest.fixture(autouse=True)
def private_cache_and_no_network(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("network request"))


@pytest.fixture
def corpus(save):
    save("corpus/personal_intake_tweets_dev.txt", "905\teve\tmed-int-5\t2\tneed one\n")
    save("corpus/task_2_test_full_form.txt", "fay\t906\tadvill\tadvil\tadvill time\t1\r\n")
    return save("corpus/personal_intake_tweets.txt", TRAIN).parent


@pytest.fixture
def release(save):
    save("release/training_set_2_ids.txt", "904\tdan\t2\r\n")
    save("release/evaluation_set_ids.txt", "905\teve\t1\n")
    return save("release/training_set_1_ids.txt", "901\tann\t1\n902\tbob\t3\n903\tcat\t3\n").parent


@pytest.mark.parametrize("streaming", [False, True])
def test_the_builder_loses_only_unavailable_tweets_and_says_so(streaming, corpus, caplog):
    loaded = load_smm4h(corpus, streaming=streaming)
    assert list(loaded) == ["train", "validation", "test"]
    assert loaded["train"].features["label"].names == list(LABELS)
    assert [(row["text"], row["label"]) for row in loaded["train"]] == list(
        zip(TEXTS, range(3), strict=True)
    )
    [row] = loaded["test"]
    assert (row["tweet_id"], row["drug"], row["drug_mention"]) == ("906", "advil", "advill")
    assert "1 in train" in caplog.text


def test_the_cache_does_not_outlive_a_change(corpus, save):
    load_smm4h(corpus)
    save("corpus/personal_intake_tweets.txt", TRAIN.replace("NA", "OK"))
    assert load_smm4h(corpus)["train"][1]["text"] == "OK"


def test_a_prepared_folder_opens_with_load_dataset_and_with_our_reader(
    corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    output = tmp_path / "prepared"
    assert prepare(corpus, output).skipped == 1
    opened = datasets.load_dataset(str(output))
    assert opened.num_rows == {"train": 3, "validation": 1, "test": 1}
    assert opened["train"].features["label"].names == list(LABELS)
    assert read_labelled(output).splits["train"].select(["id", "label"]).to_pydict() == {
        "id": ["med-int-1", "med-int-2", "med-int-3"],
        "label": [0, 1, 2],
    }
    with pytest.raises(MedIntakeError, match="not empty"):
        prepare(corpus, output)


def test_id_files_alone_say_what_is_missing(release):
    with pytest.raises(MedIntakeError, match=r"no column of posts.*`archive="):
        load_smm4h(release)


def test_id_files_are_joined_with_an_archive(release, save):
    archive = save(
        "release/tweets.jsonl",
        '{"id_str": "902", "full_text": "b"}\n{"id": 901, "text": "a"}\n'
        '{"id": "904", "text": "d"}\n{"id": 905, "text": "e"}\n{"id": 999, "text": "other"}\n',
    )
    result = read_labelled(release, archive=archive)
    assert result.splits["train"].select(["text", "label"]).to_pydict() == {
        "text": ["a", "b"],
        "label": [0, 2],
    }
    assert result.skipped_by_split == {"train": 1, "validation": 0, "test": 0}


def test_tweets_that_the_download_script_dropped_are_counted(save):
    save("a/training_set_1_ids.txt", "901\tann\t1\n902\tbob\t3\n903\tcat\t3\n")
    gone = "This tweet has been removed or is not available"
    path = save("a/training_set_1.txt", f"902\tbob\t3\twant one\n903\tcat\t3\t{gone}\n")
    result = read_labelled(path.parent)
    assert (len(result.splits["train"]), result.skipped_ids) == (1, {"901", "903"})


def test_a_file_of_no_split_is_not_passed_over(corpus, save):
    save("corpus/more.txt", TRAIN)
    with pytest.raises(MedIntakeError, match=r"cannot tell the split of 'more.txt'"):
        read_labelled(corpus)
