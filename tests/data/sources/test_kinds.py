import json

import pandas as pd
import pyarrow as pa
import pytest
from datasets import Dataset
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hf_medintake.data import ReadOptions, write_table
from hf_medintake.data.formats.records import Records
from hf_medintake.data.sources.in_memory import batches_of
from hf_medintake.data.sources.kinds import SOURCES
from hf_medintake.errors import MedIntakeError
from tests.data.sources.exports import OWN, PAGES, RECORDS, REPLY, TIME, A


def posts_of(container, **options):
    [posts] = batches_of(container, ReadOptions(**options))
    return posts


def answer(container):
    posts = posts_of(container)
    columns = {name: column.to_pylist() for name, column in posts.columns.items()}
    return columns | {"text": posts.text.to_pylist(), "quoted": posts.quoted}


def quotes(record):
    posts = posts_of([record])
    return [posts.text[0].as_py()[start:end] for start, end in posts.quoted[0]]


@pytest.mark.parametrize("name", SOURCES)
def test_each_source_gives_the_same_posts(name):
    assert posts_of(RECORDS[name]).source.name == name
    read = answer(RECORDS[name])
    own, passed_on, reply = read["text"]
    assert (own, reply) == (OWN, REPLY) and passed_on.endswith(OWN)
    assert read["quoted"] == [[], [(0, len(passed_on))], []]
    assert read["time"] == [TIME] * 3 and len(set(read["post"])) == 3
    if name != "twitter-archive":
        assert [user.removeprefix("did:plc:") for user in read["user"]] == ["11", "12", "13"]
    if name not in ("reddit", "bluesky", "mastodon"):
        assert read["post"] == answer(RECORDS["twitter-v1"])["post"]


@pytest.mark.parametrize("name", PAGES)
def test_pages_give_their_posts(name):
    expected = answer(RECORDS[name])
    assert (
        answer(PAGES[name]) == answer(pa.Table.from_struct_array(pa.array(PAGES[name]))) == expected
    )


def containers(records, folder):
    table = pa.Table.from_struct_array(pa.array(records))
    yield from (
        table,
        Dataset(table),
        pd.DataFrame(records),
        pd.DataFrame(records).to_dict("records"),
    )
    yield pd.json_normalize(records)
    (folder / "a.json").write_text(json.dumps(records))
    pd.DataFrame(records).to_csv(folder / "pandas.csv", index=False)
    yield from (folder / "a.json", folder / "pandas.csv")
    for format in ("csv", "tsv", "jsonl", "parquet", "xlsx"):
        with write_table(folder / f"a.{format}", inputs=[]) as writer:
            writer.write(Records(records).to_table())
        yield folder / f"a.{format}"


WORDS = [
    "advil",
    " ",
    "\n",
    "> ",
    "RT @a: ",
    "'@b: x'",
    '"',
    ",",
    "\t",
    "=",
    "💊",
    "\\n",
    "[removed]",
]


@pytest.mark.parametrize("name", SOURCES)
@settings(derandomize=True, database=None, deadline=None, max_examples=3, phases=[Phase.generate])
@given(
    words=st.lists(st.sampled_from(WORDS), min_size=2, max_size=6).map("".join),
    order=st.permutations([0, 1, 2, 0]),
    has_user=st.booleans(),
)
def test_the_container_never_changes_the_answer(name, words, order, has_user, tmp_path_factory):
    written = json.dumps([RECORDS[name][row] for row in order]).replace(
        REPLY, json.dumps(words)[1:-1]
    )
    records = json.loads(written if has_user else written.replace('"13"', "null"))
    expected = answer(records)
    for container in containers(records, tmp_path_factory.getbasetemp()):
        assert answer(container) == expected, container


def test_a_source_can_be_named():
    assert posts_of(RECORDS["twarc-csv"], source="table").text[0].as_py() == OWN.replace(
        "\n", r"\n"
    )
    with pytest.raises(MedIntakeError, match="is one of bluesky"):
        posts_of(["a"], source="usenet")


@pytest.mark.parametrize(
    ("record", "quoted"),
    [
        ({"body": "&gt; bad day,\nso advil\n\nrough"}, ["&gt; bad day,\nso advil\n"]),
        ({"body": "hm\r\n\r\n>> advil\r\n\r\nrough"}, [">> advil\r\n"]),
        ({"body": "1. > advil"}, ["1. > advil"]),
        ({"body": ">.< advil"}, []),
        ({"body": "&gt;!advil!&lt;"}, []),
        ({"title": ">2 years on zoloft", "selftext": "> advil"}, ["> advil"]),
        ({"author": "AutoModerator", "body": "Read the wiki."}, ["Read the wiki."]),
    ],
)
def test_whose_words_on_reddit(record, quoted):
    assert quotes({"subreddit": "x", **record}) == quoted


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"title": "Ozempic", "content": "fine"}, "Ozempic\n\nfine"),
        ({"title": "Ozempic", "content": None}, "Ozempic"),
        ({"title": "Ozempic", "comment_id": "c1", "body": "congrats"}, "congrats"),
        ({"title": "[ Removed by moderator ]", "selftext": "[removed]"}, None),
        ({"did": "did:plc:1", "time_us": 1, "commit": {"record": {"text": "advil"}}}, "advil"),
        ({"records": [{"uri": "at://a/b/c", "value": {"text": "advil"}}]}, "advil"),
    ],
)
def test_the_text_of_a_record(record, text):
    assert answer([record])["text"] == [text]


def test_mastodons_html():
    html = (
        '<p><a href="https://m.example/@xanax">@<span>xanax</span></a> didn&#39;t <a href="x">'
        '<span class="invisible">https://www.</span>a.example/advil</a></p>'
        "<blockquote><p>one<br>two</p></blockquote><p>mine</p>"
    )
    status = {"account": {"id": "1"}, "spoiler_text": "meds", "content": html}
    text = "meds\n\n@xanax didn't https://www.a.example/advil\n\n> one\n> two\n\nmine"
    assert (answer([status])["text"], quotes(status)) == ([text], ["> one", "> two"])


def test_an_archives_note_is_its_tweet_in_full():
    note = {"noteTweetId": "7", "createdAt": TIME, "core": {"text": REPLY + " and slept"}}
    tweet = RECORDS["twitter-archive"][0] | {"full_text": f"@ann {REPLY}… https://t.co/x"}
    read = answer([{"noteTweet": note}])
    assert (read["text"], read["post"]) == ([REPLY + " and slept"], answer([tweet])["post"])


def test_ids_that_pandas_made_floats_of():
    frame = pd.DataFrame(
        {"text": "a", "user_id": [1e10, None], "retweeted_status_id": [None, float(A)]}
    )
    read = answer(frame)
    assert (read["user"], read["quoted"]) == (["10000000000", None], [[], [(0, 1)]])


def test_a_rounded_user_id_gives_way_to_a_name_or_is_refused():
    record = {"text": "a", "user_id": "1.19877E+18"}
    assert answer([record | {"screen_name": "ann"}])["user"] == ["ann"]
    with pytest.raises(MedIntakeError, match=r"1\.19877E\+18 has been rounded"):
        answer([record])


@pytest.mark.parametrize(
    ("clock", "time"),
    [("08:30:00-05:00", "13:30"), ("8:30 PM", "20:30"), ("12:05 am", "00:05"), ("8:30", "08:30")],
)
def test_a_time_of_day_beside_a_date(clock, time):
    assert answer([{"text": "a", "date": "2024-01-15", "time": clock}])["time"] == [
        f"2024-01-15T{time}:00Z"
    ]


@pytest.mark.parametrize("time", ["2024011510", "01/02/2024 10:30"])
def test_an_ambiguous_time_stays_as_written(time):
    assert answer([{"text": "a", "date": time}])["time"] == [time]


def test_a_selection_keeps_its_places_drugs_and_kept_columns():
    columns = {"text": list("abc"), "forum": ["x", "y", " Ozempic"], "stars": [1, 2, 3]}
    some = posts_of(columns, drug_column="forum", keep="stars").take([2])
    assert (some.positions.tolist(), some.drug.to_pylist()) == ([2], ["Ozempic"])
    assert some.kept == {"stars": pa.array([3])}
    with pytest.raises(MedIntakeError, match="no column 'likes' to keep"):
        posts_of(columns, keep=["likes"])
