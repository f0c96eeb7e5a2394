import bz2
import datetime
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from hf_medintake.data import MAX_POST_CHARACTERS, ReadOptions, Tally, read_posts
from hf_medintake.data.formats.files import zstd
from hf_medintake.errors import MedIntakeError

RECORDS = [{"id": 900000000000000001, "text": "took café ☕"}, {"id": 2, "text": "a\nb"}]
TEXTS = [record["text"] for record in RECORDS]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet_bytes(table):
    file = io.BytesIO()
    parquet.write_table(table, file)
    return file.getvalue()


def workbook_bytes(**sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


CONTENTS = {
    "a.jsonl": lines(*RECORDS).encode(),
    "array.json": json.dumps(RECORDS, ensure_ascii=False).encode(),
    "indented.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "api-page.json": lines({"data": RECORDS, "meta": {"result_count": 2}}).encode(),
    "archive.json": json.dumps([{"tweet": record} for record in RECORDS]).encode(),
    "a.csv": 'id,text\n900000000000000001,took café ☕\n2,"a\nb"\n'.encode(),
    "a.parquet": parquet_bytes(pa.Table.from_pylist(RECORDS)),
    "a.xlsx": workbook_bytes(
        posts=[["Title"], [], ["ID", "Text"], ["900000000000000001", TEXTS[0]], [], [2, TEXTS[1]]]
    ),
}


@pytest.mark.parametrize("name", CONTENTS)
def test_each_format_from_a_file_compressed_or_piped(name, save, read, monkeypatch, tiny_blocks):
    content = CONTENTS[name]
    assert read(save(name, content), "id") == ["900000000000000001", "2"]
    assert read(save(name + ".gz", gzip.compress(content))) == TEXTS
    assert read(save(name.upper() + ".zst", pa.compress(content, "zstd", asbytes=True))) == TEXTS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read("-") == TEXTS


def test_plain_text_is_a_post_a_line(save, read):
    path = save("a.txt", 'post, then sleep\r\n\r\n"quoted"\tNA\nid,text\nline\u2028separator')
    assert read(path) == ["post, then sleep", '"quoted"\tNA', "id,text", "line\u2028separator"]
    assert read(save("b.txt", "id,text\n"), format="txt") == ["id,text"]


def test_a_folder_is_its_data_files_in_order_and_the_rest_is_named(save, tmp_path):
    others = [".hidden.txt", "README.txt", "_SUCCESS", "like.js", "notes.pdf"]
    for name in ["_bob.txt", "a/z.txt", *others]:
        save(name, name)
    save("b.jsonl.bz2", bz2.compress(b'{"text": "b"}'))
    save("tweets.js", 'window.YTD.tweets.part0 = [{"tweet": {"full_text": "c"}}]')
    tally = Tally()
    texts = [posts.text[0].as_py() for posts in read_posts([tmp_path], tally=tally)]
    assert (texts, tally.skipped_files) == (["_bob.txt", "a/z.txt", "b", "c"], others)


def test_an_earlier_output_in_a_folder_is_refused_but_can_be_read_alone(save, read, tmp_path):
    output = save("out.csv", "text,label,score,p_intake\na,intake,1,1\n")
    assert read(tmp_path) == ["a"]
    save("posts.csv", "text\na\n")
    with pytest.raises(MedIntakeError, match=r"out\.csv is an earlier output"):
        read(tmp_path)
    assert read(output) == ["a"]


def test_batches_are_bounded(save):
    sizes = [len(posts) for posts in read_posts([save("a.txt", "a\n" * 70_000)])]
    assert sizes == [30_000, 30_000, 10_000]


def test_tweets_and_reddit_posts_give_their_whole_text(save, read):
    whole = {"text": "cut…", "extended_tweet": {"full_text": "cut no more"}}
    path = save(
        "mixed.jsonl",
        lines(
            {**whole, "id": 1.0e18, "id_str": "900000000000000001", "user": {"id_str": "7"}},
            {"text": "RT @a: cut…", "retweeted_status": whole, "user": "someone"},
            {"text": "cut…", "note_tweet": {"text": "a long post"}, "author_id": "8"},
            {"title": "Advil", "selftext": "took two", "author": "[deleted]"},
            {"title": "Only a title", "selftext": "[removed]"},
            {"body": "a comment", "created_utc": 1700000000},
            {"body": "[deleted]"},
            {"delete": {"status": {"id": 1}}},
            {"id": 3, "children": []},
            {"text": float("nan")},
            {"text": "half an emoji \ud83d"},
        ),
    )
    assert read(path) == [
        *("cut no more", "RT @a: cut no more", "a long post", "Advil\n\ntook two", "Only a title"),
        *("a comment", None, None, None, None, "half an emoji \ufffd"),
    ]
    assert read(path, "id")[0] == "900000000000000001"
    assert read(path, "user")[:4] == ["7", "someone", "8", None]
    assert read(path, "time")[5] == "2023-11-14T22:13:20Z"


def test_a_key_inside_an_object_can_be_named(save, read):
    path = save("a.jsonl", lines({"doc": {"words": "took one"}}))
    assert read(path, text_column="doc.words") == ["took one"]


def test_an_ambiguous_label_does_not_stop_reading_the_text(save):
    [posts] = read_posts([save("a.csv", "Tweet Text,label,class\ntook one,1,3\n")])
    assert posts.text.to_pylist() == ["took one"]
    assert posts.user is None
    with pytest.raises(MedIntakeError, match="'label', 'class'; name one with `label_column=`"):
        _ = posts.label


def test_a_workbook_with_two_sheets_of_posts_needs_a_choice(save, read):
    path = save("a.xlsx", workbook_bytes(May=[["text"], ["a"]], June=[["text"], ["b"]]))
    with pytest.raises(MedIntakeError, match="'May', 'June' with `sheet="):
        read(path)
    assert read(path, sheet="june") == ["b"]


def test_a_post_saved_as_a_formula_is_read_as_typed_and_a_real_one_by_its_result(save, read):
    rows = [["text"], ["plain"], ["=) took one"], [], ["=A2"], ["last"]]
    path = save("a.xlsx", b"")
    with (
        zipfile.ZipFile(io.BytesIO(workbook_bytes(posts=rows))) as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        for part in old.namelist():
            computed = re.sub(
                rb"><f>A2</f><v ?(/>|></v>)", b' t="str"><f>A2</f><v>plain</v>', old.read(part)
            )
            new.writestr(part, computed)
    assert read(path) == ["plain", "=) took one", "plain", "last"]


def zip_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101_000_000))
    return file.getvalue()


ENDLESS = gzip.compress(b"a" * 4_000_000) * 1_000

FAULTS = [
    ("a.jsonl", '{"text": "a"}\n{"text": "b\n{"text": "c"}\n', "line 2: broken JSON"),
    ("a.jsonl", '{"text": "a"}\n\n{"text": "b"', "line 3: broken JSON"),
    ("a.jsonl", '{"text": "a"}\nplain\n', "line 2: expected a JSON object"),
    ("a.jsonl", '{"text":' + "[" * 200_000, "nested too deeply"),
    ("a.jsonl", '{"text": "a"}\n{"text": ["b"]}', "a list or an object"),
    ("a.jsonl", lines(*({f"k{n}": 1} for n in range(1_001))), "1,000 different keys"),
    ("a.json", '[{"text": "a"},\n', "cut short"),
    ("a.csv", "text,content\na,b\n", "any of 'text', 'content'; name one with `text_column=`"),
    ("a.csv", "text" + ",c" * 2_000, "1,000 columns"),
    ("a.txt", b"fine\nfine\n\x81\x8d\n", "line 3: .*`encoding="),
    ("a.txt", "a\n" + "x" * (MAX_POST_CHARACTERS + 1), "post 2 is longer than the limit"),
    ("a.txt.gz", gzip.compress(b"took one\n" * 99)[:-12], "cannot be read"),
    ("a.txt.gz", ENDLESS, "line 1: longer than the limit"),
    ("a.jsonl.gz", gzip.compress(b'{"text": "') + ENDLESS, "line 1: .*longer than the limit"),
    ("a.parquet", CONTENTS["a.parquet"][:-20], "not a Parquet file"),
    ("a.xlsx", "id,text\n", "not an xlsx workbook"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_gets_one_line_that_names_the_file(name, content, message, save, read):
    with pytest.raises(MedIntakeError, match=message) as fault:
        read(save(name, content))
    assert name in str(fault.value) and "\n" not in str(fault.value)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(save, read):
    with pytest.raises(MedIntakeError, match="limit of 100 MB"):
        read(save("a.xlsx", zip_bomb()))


def test_wrong_paths_and_options_are_named(save, read, tmp_path):
    with pytest.raises(MedIntakeError, match="no such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(MedIntakeError, match=r"no column 'who' .*`user_column=`"):
        read(save("a.csv", "text\na\n"), "user", user_column="who")
    for option in ["format", "encoding", "quoting"]:
        with pytest.raises(MedIntakeError, match="zip"):
            ReadOptions(**{option: "zip"})


def test_predicting_a_file_imports_no_heavy_library(save, tmp_path):
    script = """
import sys, numpy as np
from hf_medintake.data import *
as_text_array(["a", None])
for format in ["csv", "jsonl", "parquet"]:
    with write_table(f"{sys.argv[1]}.{format}", inputs=[]) as writer:
        for posts in read_posts(sys.argv[2:]):
            posts.id, posts.user, posts.time, posts.label
            writer.write(with_predictions(posts, np.ones((len(posts), 3)), LABELS))
print(sorted({"pandas", "torch", "datasets", "transformers", "openpyxl"} & set(sys.modules)))
"""
    inputs = [save(name, CONTENTS[name]) for name in ["a.csv", "a.jsonl", "a.parquet"]]
    command = [sys.executable, "-c", script, tmp_path / "out", *inputs, save("a.txt", "a")]
    assert subprocess.check_output(command, text=True).strip() == "[]"


@pytest.mark.parametrize(
    "line", [b"caf\xc3\xa9 \xe2\n", b"caf\xc3", b"don\xe2\x80\n", b"\xf0\x9f\x92"]
)
def test_damaged_utf8_is_not_taken_for_windows_1252(line, read, save):
    with pytest.raises(MedIntakeError, match="line 3"):
        read(save("posts.csv", b"text\nadvil\n" + line))


@pytest.mark.parametrize("post", ["“CAFÉ” took advil", "café", "SÃO PAULO, não", "25 µg ½"])
def test_windows_1252_is_not_taken_for_damaged_utf8(post, read, save):
    assert read(save("posts.txt", post.encode("cp1252"))) == [post]


def test_a_zstd_window_of_2_gb(save, read):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    content = compressor.compress(b'{"body": "a"}\n') + compressor.flush()
    assert read(save("RC_2024-01.zst", content)) == ["a"]
    with pytest.raises(MedIntakeError, match="cannot be read"):
        read(save("RC_2024-01.zst", content[:-2]))


@pytest.mark.parametrize("indent", [None, 1])
def test_broken_records_can_be_skipped_and_counted(indent, save, tiny_blocks):
    records = [json.dumps({"data": {"text": text}}, indent=indent) for text in "abcd"]
    records[1], records[3] = records[1].replace('b"', "b"), records[3][:-3]
    path, tally = save("a.jsonl", "\n".join(records)), Tally()
    with pytest.raises(MedIntakeError, match="`skip_broken=True`"):
        list(read_posts([path]))
    batches = read_posts([path], ReadOptions(skip_broken=True), tally)
    assert [text for posts in batches for text in posts.text.to_pylist()] == ["a", "c"]
    assert str(tally) == "Read 2 posts as table (text: text); skipped 2 broken records."


def test_a_workbook_with_no_header_or_with_date_and_time_cells(save, read):
    row = ["a", datetime.date(2024, 1, 15), datetime.time(8, 30)]
    assert read(save("a.xlsx", workbook_bytes(posts=[row])), text_column="1") == ["a"]
    path = save("a.xlsx", workbook_bytes(posts=[["text", "date", "time"], row]))
    assert read(path, "time") == ["2024-01-15T08:30:00Z"]


def test_an_overlong_post_that_parquet_repeats_is_refused_before_it_is(save, read):
    texts = pa.DictionaryArray.from_arrays([0] * 300, ["a" * 9_000_000])
    with pytest.raises(MedIntakeError, match="longer than the limit of 8,000,000 bytes"):
        read(save("a.parquet", parquet_bytes(pa.table({"text": texts}))))


def test_a_table_as_pandas_writes_json_by_default(tmp_path):
    by_column = {name: dict(enumerate(r[name] for r in RECORDS)) for name in ("id", "text")}
    (path := tmp_path / "posts.json").write_text(json.dumps(by_column))
    (posts,) = read_posts([path])
    assert posts.text.to_pylist() == TEXTS
    assert posts.id.to_pylist() == ["900000000000000001", "2"]


def test_a_long_post_in_brackets_is_no_notice_of_removal(tmp_path):
    texts = ["[removed by moderator]", f"[removed by {'my doctor, so no more advil ' * 6}]"]
    (path := tmp_path / "posts.jsonl").write_text(lines(*({"text": text} for text in texts)))
    (posts,) = read_posts([path])
    assert posts.text.to_pylist() == [None, texts[1]]
