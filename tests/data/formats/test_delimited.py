import csv
import io

import pytest

from hf_medintake.data import ReadOptions, Tally, read_posts
from hf_medintake.errors import MedIntakeError

POSTS = ["took two advil, café", 'he said "no"', "NA", "first line\nsecond; don’t"]
ROWS = [["id", "text"], *([f"00{n}", post] for n, post in enumerate(POSTS))]


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


SAVINGS = {
    "clean": written(),
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "crlf": written(lineterminator="\r\n"),
    "no last line end": written()[:-1],
    "byte-order mark": written().encode("utf-8-sig"),
    "utf-16": written(delimiter="\t").encode("utf-16"),
    "windows-1252": written().encode("cp1252"),
    "title": "Posts about painkillers\n\n" + written(),
    "notes": "Exported,2024-01-02\n\n" + written(),
    "sep line": "sep=;\n" + written(delimiter=";"),
    "empty rows": written([ROWS[0], [], ROWS[1], ["", ""], [" "], *ROWS[2:], ["", ""]]),
    "trailing separators on some rows": written(
        [ROWS[0], [*ROWS[1], "", ""], *ROWS[2:4], [*ROWS[4], ""]]
    ),
    "spaces before quotes": written().replace(',"', ', "'),
    "csv module on windows": written(lineterminator="\r\r\n"),
    "trailing separator": written([[*row, ""] for row in ROWS]),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saving, save, read):
    path = save("posts.csv", SAVINGS[saving])
    assert read(path, "table") == [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_block_boundaries_change_nothing(line_end, save, read, tiny_blocks):
    text = written([ROWS[0], *ROWS[1:] * 20], lineterminator=line_end)
    assert read(save("posts.csv", text)) == POSTS * 20
    with pytest.raises(MedIntakeError, match="line 102: expected 2 fields but found 3"):
        read(save("posts.csv", text + "1,2,3"))


@pytest.mark.parametrize(
    "posts",
    [
        ['"took advil', "slept", 'he is 6"'],
        ['"all in quotes"', '"half" in quotes', 'a ""b""'],
        ['"', '"', "c"],
    ],
)
def test_quotes_in_an_unquoted_tsv_are_text(posts, save, read):
    assert read(save("posts.tsv", "id\ttext\n" + "".join(f"1\t{p}\n" for p in posts))) == posts


def test_a_lone_quote_among_quoted_fields_swallows_no_row(save, read):
    path = save("posts.csv", 'id,text\n1,"took advil\n2,"yes, two"\n3,"no\n4,slept\n')
    assert read(path) == ['"took advil', "yes, two", '"no', "slept"]


def test_quoting_can_be_turned_off(save, read):
    assert read(save("posts.csv", 'id,text\n1,"a\n2,b"\n'), quoting="none") == ['"a', 'b"']


def test_a_single_column_keeps_its_commas(save, read):
    assert read(save("posts.csv", 'text\ntook one, slept\n""\n')) == ["took one, slept", None]


def test_a_row_of_data_is_not_taken_for_the_header(save, read):
    path = save("posts.csv", ",words,kind\n0,took advil,post\n")
    with pytest.raises(MedIntakeError, match=r"no text column among .*'words', 'kind'"):
        read(path)
    assert read(path, text_column="Words") == ["took advil"]


def test_repeated_names_are_kept_and_have_to_be_chosen_between(save, read):
    path = save("posts.csv", "text,text\nfirst,second\n")
    with pytest.raises(MedIntakeError, match="`text_column=`"):
        read(path)
    assert read(path, text_column="text (2)") == ["second"]


def test_a_header_alone_gives_one_empty_batch(save):
    [posts] = read_posts([save("posts.csv", "id,text\n")])
    assert (posts.table.column_names, len(posts.text)) == (["id", "text"], 0)


def test_a_short_row_is_reported_with_its_line(save, read):
    with pytest.raises(MedIntakeError, match=r"posts.csv, line 4: expected 2 fields but found 1"):
        read(save("posts.csv", 'id,text\n1,"a\nb"\nstray\n'))


def test_a_quote_that_never_closes_is_refused_at_the_limit(save, read):
    path = save("posts.csv", 'id,text\n1,"open\n' + f"2,{'x' * 1000}\n" * 11_000)
    with pytest.raises(MedIntakeError, match=r"line 2: a quote is still open.*`quoting="):
        read(path)


def test_blank_lines_do_not_make_a_post_the_header(save, read):
    with pytest.raises(MedIntakeError, match="no text column among 'kind', 'words'"):
        read(save("posts.csv", "kind,words\r\r\npost,took advil\r\r\npost,slept\r\r\n"))


@pytest.mark.parametrize("name", ["posts.tsv", "posts.txt"])
def test_a_file_with_no_header_is_read_by_position(name, save, read):
    path = save(name, "3\tp1\ttook advil, twice, today\n4\tp2\tslept\n")
    assert read(path, text_column="3") == ["took advil, twice, today", "slept"]
    assert read(path, "user", text_column="3", user_column="2") == ["p1", "p2"]


def test_the_advice_for_a_missing_header_is_a_position(save, read):
    with pytest.raises(MedIntakeError, match="`text_column=2`"):
        read(save("posts.tsv", "1\ttook advil\n"))
    assert read(save("posts.csv", "id,text\n1,a\n"), text_column="2") == ["a"]
    assert read(save("posts.csv", "0,1\n7,a\n"), text_column="1") == ["a"]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_quotation_keeps_its_apostrophe(quoting, save, read):
    post = "'@a: took advil', lol"
    assert read(save("posts.csv", written([["text"], [post]], quoting=quoting))) == [post]


def test_another_programs_apostrophes_are_text(save, read):
    assert read(save("posts.csv", "text\n'-ish'\n")) == ["'-ish'"]


def test_broken_rows_can_be_skipped_and_counted(save):
    path, tally = save("posts.csv", "id,text\n1,a\nstray\n2,b,c\n3,d\n"), Tally()
    [posts] = read_posts([path], ReadOptions(skip_broken=True), tally)
    assert (posts.text.to_pylist(), tally.broken) == (["a", "d"], 2)
