"""The SMM4H medication-intake corpus as a `datasets` builder, and as a Parquet folder."""

import hashlib
import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
from datasets.builder import Key
from pyarrow import parquet

from ...errors import MedIntakeError
from ..formats.atomic import atomic_folder
from ..formats.files import FilePath
from ..formats.merge import conform
from ..options import ReadOptions
from ..sources.posts import Posts
from .labelled import Labelled, read_labelled
from .labels import LABELS

logger = logging.getLogger(__name__)

FEATURES = datasets.Features(
    {
        "text": datasets.Value("string"),
        "label": datasets.ClassLabel(names=list(LABELS)),
        "tweet_id": datasets.Value("string"),
        "id": datasets.Value("string"),
        "drug": datasets.Value("string"),
        "drug_mention": datasets.Value("string"),
    }
)

_CARD = """\
---
configs:
- config_name: default
  data_files: {data_files}
---

# SMM4H medication intake

Tweets labelled by the organisers of the SMM4H shared tasks and their annotators (Klein et al. 2017;
Sarker et al. 2018). Their terms forbid passing on the tweets or the labels: do not publish this
folder.
"""


class Smm4h(datasets.ArrowBasedBuilder):
    """Builds train, validation and test from a user's own copy of the corpus."""

    VERSION = datasets.Version("1.0.0")

    def __init__(
        self, folder: FilePath, *, archive: FilePath | None = None, **options: Any
    ) -> None:
        self.corpus = _read_corpus(folder, archive)
        # The cache is keyed on the rows, since by default it would outlive a change to the files.
        rows = json.dumps({split: table.to_pydict() for split, table in self.corpus.splits.items()})
        super().__init__(config_name=hashlib.sha256(rows.encode()).hexdigest()[:16], **options)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description="SMM4H medication intake", features=FEATURES)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, {"split": split}) for split in self.corpus.splits]

    def _generate_tables(self, split: str) -> Iterator[tuple[Key, pa.Table]]:
        yield Key(0, 0), self.corpus.splits[split]


def load_smm4h(
    folder: FilePath, *, archive: FilePath | None = None, streaming: bool = False
) -> datasets.DatasetDict | datasets.IterableDatasetDict:
    """The corpus in `folder`. `archive` has the tweets for the official ID files."""
    builder = Smm4h(folder, archive=archive)
    if builder.corpus.skipped:
        counts = ", ".join(f"{n:,} in {s}" for s, n in builder.corpus.skipped_by_split.items())
        logger.warning("Left out tweets that are unavailable or have no label: %s.", counts)
    if streaming:
        return builder.as_streaming_dataset()
    builder.download_and_prepare()
    return builder.as_dataset()


def prepare(folder: FilePath, output: FilePath, *, archive: FilePath | None = None) -> Labelled:
    """Writes a folder that `datasets.load_dataset` opens, and returns what is in it."""
    corpus, output = _read_corpus(folder, archive), Path(output)
    if output.resolve().is_relative_to(Path(folder).resolve()):
        raise MedIntakeError(f"{output} is in the corpus folder; write the output somewhere else.")
    data_files = [{"split": split, "path": f"{split}.parquet"} for split in corpus.splits]
    with atomic_folder(output) as partial:
        for split, table in corpus.splits.items():
            parquet.write_table(table, partial / f"{split}.parquet")
        card = _CARD.format(data_files=json.dumps(data_files))
        (partial / "README.md").write_text(card, encoding="utf-8")
    return corpus


def _read_corpus(folder: FilePath, archive: FilePath | None) -> Labelled:
    # Declared, since the tweets that are available may not show every class.
    classes = ",".join(f"{number}={label}" for number, label in enumerate(LABELS, 1))
    corpus = read_labelled(folder, ReadOptions(label_names=classes), archive=archive)
    if "all" in corpus.splits:
        raise MedIntakeError(f"{folder}: expected a folder of files named for train, dev and test.")
    return replace(corpus, splits={split: _features_of(t) for split, t in corpus.splits.items()})


def _features_of(table: pa.Table) -> pa.Table:
    """User names are left behind."""
    columns = {name: table[name] for name in FEATURES if name in table.column_names}
    if (tweet_ids := Posts(table).tweet_id) is not None:
        columns["tweet_id"] = tweet_ids
    return conform(pa.table(columns), FEATURES.arrow_schema)
