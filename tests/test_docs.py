"""The Python examples in the README and the docs run as written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "model_card.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, medintake, write_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    write_csv(tmp_path / "posts.csv", [("took two advil",), ("[deleted]",)], header=("words",))
    (tmp_path / "smm4h").mkdir()
    (tmp_path / "smm4h" / "training_set_1_ids.txt").write_text(f"{10**17}\tsomeone\t1\n")
    (tmp_path / "tweets.jsonl").write_text(f'{{"id": {10**17}, "text": "took two advil"}}')
    if "onnx/" in EXAMPLES[name]:
        medintake("export", "--output", "onnx")
    names = {}
    exec(EXAMPLES[name], names)
    assert names.keys() - {"__builtins__"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
