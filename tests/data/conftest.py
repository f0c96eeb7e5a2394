"""Every post in these tests is model-written and model-labelled, and every id is made up."""

import pytest

from hf_medintake.data import ReadOptions, read_posts


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    """One property of `Posts`, or the rows, over all the batches of a source."""

    def read(source, what="text", **options):
        batches = read_posts([source], ReadOptions(**options))
        return [value for posts in batches for value in getattr(posts, what).to_pylist()]

    return read


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Puts block boundaries inside characters, line ends, quoted fields and records."""
    monkeypatch.setattr("hf_medintake.data.formats.text.BATCH_BYTES", 7)
