import pytest

from hf_medintake.baselines.resources import Resources
from hf_medintake.baselines.settings import Settings
from hf_medintake.errors import MedIntakeError


@pytest.fixture
def clusters(tmp_path):
    def read(content):
        (tmp_path / "clusters.txt").write_bytes(content)
        return Resources(Settings(clusters=str(tmp_path / "clusters.txt"))).clusters

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_clusters_as_people_save_them(clusters, encoding):
    text = "01\tAdvil\t7\r\n\r\n01 \t ibuprofène \r\n10\tcafé"
    assert clusters(text.encode(encoding)) == {"advil": "01", "ibuprofène": "01", "café": "10"}


def test_only_a_line_end_ends_a_line_of_clusters(clusters):
    assert clusters("01\ta\u2028b\t7\r10\tc\t5\n".encode()) == {"a\u2028b": "01", "c": "10"}


def test_damaged_clusters_are_refused(clusters):
    with pytest.raises(MedIntakeError, match="line 2: this is not utf-8"):
        clusters("01\tcafé\n".encode() + b"10\tad\xffvil\n")
