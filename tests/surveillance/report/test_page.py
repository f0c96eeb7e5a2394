"""Every post is model-written."""

import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from markupsafe import Markup

from hf_medintake import Classifier
from hf_medintake.surveillance.report.page import render_page
from hf_medintake.surveillance.study.quoting import without_names
from hf_medintake.surveillance.study.summary import summarize
from scripts.headless import CHROMIUM, chromium
from tests.surveillance.made_up_scans import CLINIC, post, scan_of

POLICY = re.compile(r'<meta http-equiv="Content-Security-Policy"[^>]*>')
MARKUP = "\"'></title></svg><img src=/image><script>document.title='ran'</script>"


def words_on(page):
    return Markup(page.partition("<body>")[2]).striptags()


@pytest.mark.parametrize("show_posts", [False, True])
@pytest.mark.parametrize("show_users", [False, True])
def test_people_and_posts_appear_only_when_asked_for(show_posts, show_users):
    page = render_page(summarize(CLINIC, show_posts=show_posts, show_users=show_users))
    everything = page + words_on(page)
    assert ("ada_quill" in everything) == show_users
    assert ("ibuprofen for me" in everything) == show_posts
    assert ("cy_thorn" in everything) == (show_posts and show_users)
    assert "904" not in words_on(page)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (".@ada_q, took 2 @ noon", "@user, took 2 @ noon"),
        ("(＠ada) @bo@example.org cy.d@example.org", "(@user) @user @user"),
        ("ask /u/ada-q or u/bo\\_m", "ask /u/user or u/user"),
        ("see https://example.org/ada/1 example.org/bo", "see https://… https://…"),
        ("advil and/or 2.5mg/day", "advil and/or 2.5mg/day"),
    ],
)
def test_names_inside_posts_are_masked(text, masked):
    assert without_names(text) == masked


def test_an_example_is_its_whole_text_with_the_models_attention():
    text = "ugh 🤒 I took ½ an advil & slept"
    (example,) = summarize(scan_of(post(text=text)), show_posts=True).examples
    assert "".join(piece for piece, _ in example.pieces) == text
    expected = {word.word: word.weight for word in Classifier.from_pretrained().explain(text)}
    assert dict(example.pieces)["took"] == pytest.approx(expected["took"])


@pytest.mark.parametrize(
    ("scan", "words"),
    [
        (CLINIC, "Jan 2024 to Dec 2024 · 2 drugs · left out: 1 retweet and 0 duplicate mentions"),
        (CLINIC, "The correction assumes"),
        (CLINIC, "for lack of a time: 1 post."),
        (CLINIC.drop_columns("time"), "The scan has no times"),
        (CLINIC.drop_columns("user"), "The scan has no users"),
        (scan_of(), "nothing to report"),
        (CLINIC.slice(8), "apart from retweets"),
        (scan_of(post(label="non_intake", time="2024-01-01")), "0 labelled intake"),
        (scan_of(post(model="mine", time="2024-01-01")), "gives no intake rate"),
        (scan_of(*(post(f"drug {n}") for n in range(30))), "25 most named of 30 drugs"),
    ],
)
def test_the_page_says_what_it_leaves_out(scan, words):
    assert words in words_on(render_page(summarize(scan)))


@pytest.fixture
def visit():
    """Opens a page in Chromium, and gives its title and text, and whatever else it asked for."""
    if CHROMIUM is None:
        (pytest.fail if "CI_REQUIRE_ALL" in os.environ else pytest.skip)("Chromium is not on PATH")

    def open_page(page):
        requests = set()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.add(self.path)
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(page.encode() if self.path == "/" else b"")

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                document = chromium(f"http://127.0.0.1:{server.server_port}/", "--dump-dom")
            finally:
                server.shutdown()
        return document, requests - {"/", "/favicon.ico"}

    return open_page


@pytest.fixture(scope="module")
def marked_up_page():
    posts = [
        post(f"drug{MARKUP}", user=f"user{MARKUP}", text=f"took two{MARKUP}", time="2024-01-01"),
        post(time="2024-02-01"),
    ]
    return render_page(summarize(scan_of(*posts), show_posts=True, show_users=True))


def test_a_browser_shows_markup_as_text_even_without_the_policy(visit, marked_up_page):
    document, requests = visit(POLICY.sub("", marked_up_page))
    assert requests == set()
    assert "<title>Medication intake report</title>" in document
    assert not re.search(r"<script|<[^<>]*\b(src|href)=|url\(|@import", document)
    for place in ("drug", "user", "took two"):
        assert place + MARKUP in words_on(document)


@pytest.mark.parametrize("has_policy", [True, False])
def test_the_policy_alone_would_stop_markup(visit, marked_up_page, has_policy):
    page = marked_up_page.replace("</body>", f"{MARKUP}</body>")
    document, requests = visit(page if has_policy else POLICY.sub("", page))
    assert requests == (set() if has_policy else {"/image"})
    assert ("<title>ran</title>" in document) != has_policy
