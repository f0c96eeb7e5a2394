import numpy as np
import pytest

from hf_medintake.baselines.resources import Resources
from hf_medintake.baselines.rounds import choose_rounds
from hf_medintake.baselines.settings import Settings
from hf_medintake.baselines.trial import Trial
from hf_medintake.data import read_labelled


@pytest.fixture(scope="session")
def vectors(tmp_path_factory, rows):
    words = sorted({word for text, _ in rows for word in text.split()})
    table = np.random.default_rng(0).normal(size=(len(words), 16))
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=True))
    path.write_text("".join(lines))
    return str(path)


@pytest.fixture(scope="session")
def round_(table):
    return choose_rounds(read_labelled(table))[1][0]


@pytest.fixture(scope="session")
def resources(vectors):
    sizes = {"infynlp_tried": 1, "uknlp_members": 2, "tiered_ensembles": 1}
    sizes |= {"rcnn_size": 16, "rcnn_char_size": 16}
    return Resources(Settings(vectors=vectors, epochs=10, learning_rate=0.02, **sizes))


@pytest.fixture
def trial(round_, resources, tmp_path):
    labels = ("intake", "possible_intake", "non_intake")
    return Trial(round_.split, labels, None, resources, 0, tmp_path)
