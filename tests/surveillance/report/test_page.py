"""What the file holds; test_in_browser.py has what it shows. Every post is model-written."""

import json
import re
from dataclasses import replace

import pyarrow as pa
import pytest
from markupsafe import Markup

from hf_medintake import summarize
from hf_medintake.surveillance.provenance import Provenance
from hf_medintake.surveillance.report import evidence
from hf_medintake.surveillance.report.packing import pack
from hf_medintake.surveillance.report.page import render_page
from tests.surveillance.made_up_scans import CLINIC, cells, post, says, scan_of, simulated_scan


def words_on(page):
    return Markup(page.partition("<body>")[2].partition("<script")[0]).striptags()


def tables_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["tables"]


@pytest.mark.parametrize("show_posts", [False, True])
@pytest.mark.parametrize("show_users", [False, True])
def test_people_and_posts_appear_only_when_asked_for(show_posts, show_users):
    page = render_page(summarize(CLINIC[2:], show_posts=show_posts, show_users=show_users))
    assert ("ada_quill" in page) == show_users
    assert (" for me" in page) == show_posts
    assert ("cy_thorn" in page) == (show_posts and show_users)
    columns = {name for table in tables_in(page).values() for name in table["columns"]}
    assert columns.isdisjoint(["id", "post", "person", "user_key"])


def test_a_phone_number_is_masked():
    scan = scan_of(post(text="ibuprofen helps, call (555) 010-4477 or +44 7700 900123"))
    page = render_page(summarize(scan, show_posts=True))
    assert " helps, call" in page and "4477" not in page and "900123" not in page


@pytest.mark.parametrize(
    ("scan", "options", "words"),
    [
        (CLINIC, {}, "5 Jan 2024 to 20 Dec 2024 · 2 drugs"),
        (CLINIC, {}, "1 retweet and 0 duplicate mentions"),
        (CLINIC, {}, "1 post with no time, and 1 with no author"),
        (CLINIC, {}, "provenance is missing"),
        (CLINIC, {}, "With a reaction ibuprofen 3 2 1"),
        (CLINIC, {"drugs": ["sertraline"]}, "1 drug · only sertraline"),
        (CLINIC, {"drugs": ["warfarin"]}, "no post in this scan names warfarin"),
        (scan_of(), {}, "no post in this scan names a drug."),
        (CLINIC.slice(8), {}, "apart from retweets"),
    ],
)
def test_the_page_says_what_it_covers(scan, options, words):
    assert words in words_on(render_page(summarize(scan, **options)))


def test_the_page_shows_provenance_and_the_scans_own_filter():
    models, options = {"drug_use": "mine"}, {"text_column": "body"}
    record = Provenance(models, options, ("warfarin",), version="9.8.7", posts=4321, people=9)
    summary = replace(summarize(scan_of()), provenance=record)
    words = words_on(render_page(summary))
    for expected in ("9.8.7", "drug use: mine", "text column: body", "4,321 posts by 9 people"):
        assert expected in words.partition("Read")[2]
    assert "names warfarin." in words and summary.methods in words


def test_a_table_gets_its_allowance_and_what_earlier_ones_left():
    names = pa.table({"name": ["é<", "b", "c"], "share": [0.123456, 0.99999, None]})
    text = pack({"cut": (names, 25), "whole": (names, 35)})
    cut, whole = json.loads(text).values()
    assert (cut["rows"], cut["total"]) == ([["é<", 0.1235]], 3)
    assert whole["rows"] == [["é<", 0.1235], ["b", 0.99999], ["c"]]
    assert "<" not in text


def test_a_page_stays_under_five_megabytes_and_keeps_what_matters_most():
    long = "é" * 2000
    rows = [
        says(
            f"{n}{long}",
            status,
            f"{n}{status}{long}",
            n,
            reactions=[f"{n}{long}"],
            reasons=["pain"],
        )
        for n in range(250)
        for status in ("stopped", "taking")
    ]
    rows += [says(f"user {n}", "taking", "zolpidem", 1, reactions=["amnesia"]) for n in range(9)]
    page = render_page(summarize(scan_of(*rows), period="day", show_users=True))
    assert 4e6 < len(page.encode()) < 5e6
    tables = tables_in(page)
    assert all(0 < len(tables[n]["rows"]) < tables[n]["total"] for n in ("entries", "rows"))
    assert ["drug", "zolpidem"] in [row[:2] for row in tables["entries"]["rows"]]
    assert tables["reactions"]["rows"][0][1] == "amnesia"


def test_a_large_scan_keeps_a_row_of_each_kind(monkeypatch):
    monkeypatch.setattr(evidence, "_MOST_ROWS", 700)
    rows = summarize(simulated_scan(600), period="year").rows
    kept, is_every_row = evidence.traced_rows(rows)
    assert not is_every_row and len(kept) < len(rows) / 2
    for columns in (["drug", "period", "status"], ["drug", "next_drug"], ["brand", "status"]):
        assert set(cells(kept, *columns)) == set(cells(rows, *columns))
