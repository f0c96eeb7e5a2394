"""The page in Chromium. Every post is model-written."""

import os
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from hf_medintake import summarize
from hf_medintake.surveillance.report.page import render_page
from scripts.headless import CHROMIUM, chromium
from tests.surveillance.made_up_scans import post, says, scan_of, simulated_scan

POLICY = re.compile(r'<meta http-equiv="Content-Security-Policy"[^>]*>')
MARKUP = "\"'></script><!--<img src=image><script>document.title='ran'</script>"
RELEASED_SCAN = Path(__file__).parents[1] / "released_scan.csv"
PHONE, DESKTOP = 360, 1280
PAPER, WHITE = "getComputedStyle(document.body).backgroundColor", "rgb(255, 255, 255)"

# For each figure that is a count: its text, and the filters and rows that its dialog gives.
EXPLANATIONS = """() => [...document.querySelectorAll("#view .figure")].flatMap((figure) => {
  if (!/^[\\d,]+$/.test(figure.textContent) || figure.closest(".estimate")) return [];
  const dialog = document.querySelector("dialog");
  dialog.showModal = () => {};
  figure.click();
  const texts = (node, selector) => [...node.querySelectorAll(selector)].map((n) => n.textContent);
  const conditions = (filter) => [...filter.querySelectorAll(".condition")].map(
    (condition) => [texts(condition, "code")[0], texts(condition, "bdi")]);
  return dialog.querySelector(".remark") ? [] : [[
    figure.textContent, texts(dialog, ".filter code")[0],
    [...dialog.querySelectorAll(".filter")].map(conditions), texts(dialog, ".rows").join(""),
  ]];
})"""
LAYOUT_FAULTS = """() => {
  const faults = [], box = (node) => node.getBoundingClientRect();
  const shown = (nodes) => [...nodes].filter((node) => box(node).width);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("scrolls sideways");
  for (const table of shown(document.querySelectorAll("table"))) {
    const edges = (row) => shown(row.cells).map((cell) => Math.round(box(cell).right)).join();
    if (new Set([...table.rows].map(edges)).size > 1) faults.push(table.caption.innerText);
  }
  for (const cell of shown(document.querySelectorAll("td, th")))
    if (cell.scrollWidth > cell.clientWidth + 1) faults.push(`cut: ${cell.innerText}`);
  for (const chart of document.querySelectorAll(".time-chart")) {
    const dates = shown(chart.querySelectorAll(".date text")).map(box);
    if (dates.some((date, i) => i && date.left < dates[i - 1].right)) faults.push("overprint");
  }
  return faults;
}"""
SMALLEST_TYPE = """() => Math.min(...[...document.querySelectorAll("body *")]
  .filter((node) => node.getBoundingClientRect().width && node.textContent)
  .map((node) => parseFloat(getComputedStyle(node).fontSize) * node.currentCSSZoom))"""


@pytest.fixture(scope="module")
def tab():
    if CHROMIUM is None:
        (pytest.fail if "CI_REQUIRE_ALL" in os.environ else pytest.skip)("Chromium is not on PATH")
    with chromium() as tab:
        yield tab


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a page. The test fails if it raises an error, or asks for anything else."""
    faults, paths = [], []

    def on_request(request):
        if request.url not in [path.as_uri() for path in paths]:
            faults.append(request.url)

    def open_page(page, address="", *, width=DESKTOP, media="screen", colours="light"):
        paths.append(tmp_path / f"{len(paths)}.html")
        paths[-1].write_text(page, "utf-8")
        tab.set_viewport_size({"width": width, "height": 400})
        tab.emulate_media(media=media, color_scheme=colours)
        tab.goto(paths[-1].as_uri() + address)
        return tab

    def on_error(error):
        faults.append(error)

    tab.on("request", on_request)
    tab.on("pageerror", on_error)
    yield open_page
    tab.remove_listener("request", on_request)
    tab.remove_listener("pageerror", on_error)
    assert faults == []


@pytest.fixture(scope="module")
def summary():
    return summarize(simulated_scan(150), show_posts=True)


@pytest.fixture(scope="module")
def page(summary):
    return render_page(summary)


def passing(rows, conditions):
    def passes(cell, values):
        cells = cell if isinstance(cell, list) else [cell]
        as_text = {str(c).lower() if isinstance(c, bool) else str(c) for c in cells}
        return not as_text.isdisjoint(values) if values else cell is not None

    return [row for row in rows if all(passes(row[name], values) for name, values in conditions)]


@pytest.mark.parametrize("address", ["#drug=sertraline", "#class=SSRI", "#brand=Ozempic"])
def test_each_count_is_what_its_filter_finds_in_the_rows(visit, summary, page, address):
    explanations = visit(page, address).evaluate(EXPLANATIONS)
    assert len(explanations) > 15
    rows = summary.rows.to_pylist()
    for figure, distinct, (first, *others), numbers in explanations:
        found = passing(rows, first)
        if figure != "0":
            listed = re.findall(r"(?<=[:,] )\d+", numbers)
            assert listed == [str(row["row"]) for row in found][:30]
        for conditions in others:
            pairs = {(row["person"], row["drug"]) for row in passing(rows, conditions)}
            found = [row for row in found if (row["person"], row["drug"]) in pairs]
        assert len({row[distinct] for row in found}) == int(figure), (first, others)


def test_the_keyboard_finds_a_drug_and_opens_a_reactions_posts(visit, page):
    tab = visit(page)
    for _ in range(3):
        tab.keyboard.press("Tab")
    tab.keyboard.type("OZEM")
    assert tab.locator("#results bdi").all_inner_texts() == ["Ozempic", "semaglutide"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    tab.wait_for_selector("h2:focus:has-text('semaglutide')")

    tab.locator(".time-chart").press("Home")
    assert re.match(r"\w+ 2024.*: named \d+, used \d+", tab.inner_text(".readout"))
    tab.locator("tr:has(.signal) a", has_text="nausea").press("ArrowRight")
    tab.keyboard.press("Enter")
    assert tab.inner_text("dialog h2") == "semaglutide · nausea"
    assert set(tab.locator("dialog blockquote mark.drug").all_inner_texts()) == {"semaglutide"}
    assert "nausea" in tab.locator("dialog blockquote mark.reaction").all_inner_texts()
    tab.keyboard.press("Escape")
    tab.keyboard.press("ArrowLeft")
    tab.keyboard.press("Enter")
    tab.wait_for_selector("h2:focus:has-text('nausea')")
    assert "metformin" in tab.inner_text("#view table")
    tab.go_back()
    tab.wait_for_selector("h2:has-text('semaglutide')")


def test_numbers_are_whole_and_under_their_headings(visit, page):
    tab = visit(page, width=PHONE)
    for width in (PHONE, 760, 901, 1180):
        tab.set_viewport_size({"width": width, "height": 400})
        assert tab.evaluate(LAYOUT_FAULTS) == [], width


def test_axe_finds_nothing_in_the_dark_theme(visit, page):
    tab = visit(page, "#drug=semaglutide", colours="dark")
    results = Axe().run(tab)
    assert results.violations_count == 0, results.generate_report()
    assert tab.evaluate(PAPER) != WHITE


def test_print_is_legible_and_on_white(visit, page):
    tab = visit(page, width=688, media="print", colours="dark")  # A4, less its margins
    assert tab.evaluate(LAYOUT_FAULTS) == []
    assert tab.evaluate(SMALLEST_TYPE) >= 12  # 9 pt
    assert tab.evaluate(PAPER) == WHITE


def test_the_drugs_shown_first_are_the_most_used_and_the_rest_are_counted(visit):
    talk = [post(f"drug {n}", "non_intake") for n in range(30) for _ in range(2)]
    tab = visit(render_page(summarize(scan_of(*talk, post("zolpidem", reaction=True)))))
    assert tab.inner_text("tbody th") == "zolpidem"
    assert "25 of 31 drugs" in tab.inner_text(".more")
    tab.click("text=Show more")
    assert tab.locator("table").first.locator("tbody tr").count() == 31


def test_an_unfinished_period_is_marked(visit):
    scan = scan_of(*(says(f"user {day}", "taking", "ibuprofen", day) for day in range(0, 94, 3)))
    tab = visit(render_page(summarize(scan, period="month")), "#drug=ibuprofen")
    assert tab.locator(".hatched").count() == tab.locator(".partial").count() == 1
    assert "only part of Apr 2024, as they run from 1 Jan 2024 to 3 Apr" in tab.inner_text("#view")


def test_a_scan_with_less_in_it_gets_the_figures_that_it_can(visit):
    words = visit(render_page(summarize(RELEASED_SCAN, show_posts=True))).inner_text("#view")
    assert "114\nposts named a drug" in words and "Intake over time" in words
    assert "Signals" not in words
    bare = simulated_scan(20).drop_columns(["user", "user_key", "time"])
    words = visit(render_page(summarize(bare)), "#drug=sertraline").inner_text("#view")
    assert "The scan has no times" in words and "Posts by status" in words
    assert not re.search(r"\b(people|null|undefined|NaN)\b", words)


def test_markup_is_shown_as_text_even_without_the_policy(visit):
    drug, words = f"drug{MARKUP}", {"text": f"took two{MARKUP}", "reactions": [f"ache{MARKUP}"]}
    scan = scan_of(says(f"user{MARKUP}", "taking", drug, 0, **words))
    page = render_page(summarize(scan, drugs=[drug], show_posts=True, show_users=True))
    tab = visit(POLICY.sub("", page))
    tab.click("tbody a")
    tab.wait_for_selector("h2:focus")
    assert tab.title() == f"{drug} · Medication intake report"
    assert tab.locator("img").count() == 0
    for place in ("drug", "user", "took two", "ache"):
        assert place + MARKUP in tab.inner_text("#view")


@pytest.mark.parametrize("has_policy", [True, False])
def test_the_policy_runs_no_other_script(visit, has_policy):
    page = render_page(summarize(scan_of())) + "<script>document.title='ran'</script>"
    tab = visit(page if has_policy else POLICY.sub("", page))
    assert (tab.title() == "ran") != has_policy
