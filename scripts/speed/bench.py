"""The posts and the peers that the sections share, each made when it is first wanted."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from hf_medintake.data import read_labelled, read_texts
from hf_medintake.training.bundled.corpora import forum_split, rows
from hf_medintake.training.splits import Split

from . import peers

POSTS = 20_000


@dataclass
class Bench:
    corpora: Path
    work: Path
    released: Path | None
    untuned: bool
    millions: list[int]
    _peers: dict[str, peers.Predict] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.work.mkdir(parents=True, exist_ok=True)

    @cached_property
    def splits(self) -> dict[str, pa.Table]:
        return read_labelled(self.corpora / "intake").splits

    @cached_property
    def timelines(self) -> list[str]:
        return read_texts([self.corpora / "timeline.jsonl"])

    @cached_property
    def drug_tweets(self) -> list[str]:
        return self.splits["test"]["text"].to_pylist()

    @cached_property
    def tweets(self) -> list[str]:
        """Distinct and shuffled, and none trained on."""
        tests = read_texts([self.corpora / task / "test.jsonl" for task in ("adr", "drug_mention")])
        distinct = list(dict.fromkeys([*self.timelines, *self.drug_tweets, *tests]))
        return [distinct[i] for i in np.random.default_rng(0).permutation(len(distinct))[:POSTS]]

    @cached_property
    def forum_posts(self) -> list[str]:
        """The test split."""
        texts = (row["text"] for row in rows(self.corpora, "forums"))
        return [text for text in texts if forum_split(text) == "test"]

    def transformer(self, name: str) -> Path:
        split = None if self.untuned else Split(self.splits["train"], self.splits["validation"])
        return peers.transformer(name, split, self.work)

    def peer(self, name: str) -> peers.Predict:
        if name not in self._peers:
            if name in peers.TRANSFORMERS:
                self._peers[name] = peers.onnx_int8(self.transformer(name))
            else:
                self._peers[name] = peers.OTHERS[name](self.splits["train"], self.work)
        return self._peers[name]
