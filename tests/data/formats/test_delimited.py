import csv
import io

import pytest

from hf_medintake.data import read_posts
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
