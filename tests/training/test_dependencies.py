import pytest

from hf_medintake.training import dependencies

FILES = {
    "stage.py": "import numpy\nfrom .tables import lookup\n",
    "unused.py": "size = 1\n",
    "tables/__init__.py": "",
    "tables/lookup.py": "def find():\n    from ..sizes import size\n",
    "tables/names.tsv": "advil\n",
    "sizes.py": "size = 1\n",
}


@pytest.mark.parametrize(
    ("change", "matters"),
    [
        ({"sizes.py": "size = 2\n"}, True),
        ({"tables/names.tsv": "aleve\n"}, True),
        ({"sizes.py": "size = (1)  # A comment\n"}, False),
        ({"unused.py": "size = 2\n"}, False),
    ],
)
def test_a_key_follows_imports_and_tables(change, matters, tmp_path, monkeypatch):
    def key(package, files):
        for name, text in files.items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / name).write_text(text)
        monkeypatch.setattr(dependencies, "_PACKAGE", package)
        return dependencies.code_identity.__wrapped__("ours.stage")

    before = key(tmp_path / "before" / "ours", FILES)
    assert (key(tmp_path / "after" / "ours", FILES | change) != before) == matters


def test_a_key_follows_a_librarys_version(monkeypatch):
    before = dependencies.code_identity("hf_medintake.metric.scores")
    monkeypatch.setattr(dependencies, "version", lambda name: "0")
    assert dependencies.code_identity.__wrapped__("hf_medintake.metric.scores") != before
