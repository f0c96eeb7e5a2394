"""`scan`: from posts to a row for each post and drug."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...data import LABELS, Posts, as_text_array
from ...data.digests import digest, identity
from ...data.formats.arrays import number_array, string_array
from ...data.formats.merge import concatenate
from ...data.sources.in_memory import batches_of, options_of
from ...drugs import DrugFinder, Mention
from ...drugs.own_names import Names
from ...errors import MedIntakeError, listing
from ...pretrained import TASKS, pretrained_path
from ...runtime import Classifier
from ...runtime.checkpoint import locate
from ..provenance import Authors, Provenance, Recorder, weights_name, with_provenance
from .passages import Passage, passages
from .rows import scan_rows

_NON_INTAKE, _ADR = 2, 3  # Columns of the probabilities


class Scanner:
    """Holds the names and models. `model` replaces the bundled intake model."""

    def __init__(
        self,
        *,
        names: Names | None = None,
        drugs: Iterable[str] | None = None,
        model: str | Path | None = None,
        threads: int | None = None,
    ) -> None:
        self._drugs = None if drugs is None else (drugs,) if isinstance(drugs, str) else (*drugs,)
        self.finder = DrugFinder(names=names, drugs=self._drugs)
        self._folder = locate(model)
        is_bundled = self._folder.samefile(pretrained_path())
        self.model = None if is_bundled else Path(str(model)).resolve().name
        self._intake = Classifier.from_pretrained(self._folder, threads=threads)
        self._adr = Classifier.from_pretrained(pretrained_path("adr"), threads=threads)
        if sorted(self._intake.labels) != sorted(LABELS):
            raise MedIntakeError(
                f"A scan needs a model of {listing(LABELS)}, not {listing(self._intake.labels)}."
            )

    @property
    def identity(self) -> str:
        """Changes with anything that could change a scan's rows."""
        package = Path(__file__).parents[2]
        code = [Path(__file__).parent]
        code += [
            package / name
            for name in ("data/formats", "data/sources", "data/sources/kinds", "drugs")
        ]
        models = [self._folder, *map(pretrained_path, TASKS)]
        files = [identity(str(folder)) for folder in (*code, *models)]
        return digest(files, self.model, self.finder.own_entries, sorted(self.finder.wanted or ()))

    @cached_property
    def provenance(self) -> Provenance:
        """What a scan records of the scanner."""
        own_names = len(self.finder.own_entries)
        return Provenance(
            models={"model": weights_name(self.model or "bundled", self._folder)},
            options={"own_names": str(own_names)} if own_names else {},
            drugs=self._drugs or (),
        )

    def scan(self, posts: Any, **columns: Any) -> pa.Table:
        """`posts` is strings, a table or a `Path`; `columns` are such as `text_column="body"`."""
        options, tables, first_row = options_of(columns), [], 0
        recorder = Recorder(self.provenance, options)
        for batch in batches_of(posts, options):
            tables.append(self.scan_batch(batch, first_row))
            recorder.add(tables[-1], Authors.of(batch))
            first_row += len(batch)
        return with_provenance(concatenate(tables), recorder.finish())

    def scan_batches(self, batches: Iterable[Posts]) -> Iterator[pa.Table]:
        first_row = 0
        for posts in batches:
            yield self.scan_batch(posts, first_row)
            first_row += len(posts)

    def scan_batch(self, posts: Posts, first_row: int) -> pa.Table:
        """`first_row` is the number in the scan of the batch's first post."""
        named = self.finder.posts_with_drugs(as_text_array(posts.text))
        some = posts.take([row for row, _, _ in named])
        which, found = self._passages(some, [mentions for _, _, mentions in named])
        probabilities = self._judge(found)
        best = _best_of_each_drug(which, found, probabilities)
        which, found, probabilities = which[best], [found[i] for i in best], probabilities[best]

        mentions = [passage.mention for passage in found]
        columns = {
            "mention": string_array([mention.text for mention in mentions]),
            "drug": string_array([mention.drug for mention in mentions]),
            "start": number_array(np.array([mention.start for mention in mentions], np.int64)),
            "end": number_array(np.array([mention.end for mention in mentions], np.int64)),
            "retweet": number_array(np.array([p.is_retweet for p in found], "i1")).cast(pa.bool_()),
            "label": string_array(LABELS).take(
                number_array(probabilities[:, :_ADR].argmax(axis=1))
            ),
        }
        for name, column in zip([*LABELS, "adr"], probabilities.T, strict=True):
            columns[f"p_{name}"] = number_array(column)
        columns["text"] = string_array([passage.text for passage in found])
        if self.model is not None:
            columns["model"] = string_array([self.model] * len(found))
        return scan_rows(some, which, columns, first_row - posts.first_row)

    def _passages(
        self, posts: Posts, named: list[list[Mention]]
    ) -> tuple[np.ndarray, list[Passage]]:
        which, found = [], []
        for index, (text, mentions) in enumerate(zip(posts.text.to_pylist(), named, strict=True)):
            for passage in passages(text, mentions, posts.quoted[index]):
                if self.finder.is_wanted(passage.mention):
                    which.append(index)
                    found.append(passage)
        return np.array(which, np.int64), found

    def _judge(self, found: Sequence[Passage]) -> np.ndarray:
        """The probabilities of `LABELS` and of a reaction. A retweet tells of neither."""
        texts = list(dict.fromkeys(passage.text for passage in found if not passage.is_retweet))
        posts, judged = string_array(texts), np.zeros((len(texts) + 1, 4), np.float32)
        order = [self._intake.labels.index(label) for label in LABELS]
        judged[:-1, :_ADR] = self._intake.predict_proba(posts)[:, order]
        judged[:-1, _ADR] = self._adr.predict_proba(posts)[:, 1]
        judged[-1, _NON_INTAKE] = 1
        place = {text: index for index, text in enumerate(texts)}
        return judged[[-1 if passage.is_retweet else place[passage.text] for passage in found]]


def _best_of_each_drug(rows: np.ndarray, found: list[Passage], judged: np.ndarray) -> list[int]:
    """For each post and drug, the passage that says most for intake.

    It is given the highest probability of a reaction, which may be told in another passage.
    """
    labels, doubts = judged[:, :_ADR].argmax(axis=1).tolist(), judged[:, _NON_INTAKE].tolist()
    groups: dict[tuple[int, str], list[int]] = {}
    for index, (row, passage) in enumerate(zip(rows.tolist(), found, strict=True)):
        groups.setdefault((row, passage.mention.drug), []).append(index)
    best = [min(group, key=lambda i: (labels[i], doubts[i])) for group in groups.values()]
    for index, group in zip(best, groups.values(), strict=True):
        if len(group) > 1:
            judged[index, _ADR] = judged[group, _ADR].max()
    return best


def scan(
    posts: Any,
    *,
    names: Names | None = None,
    drugs: Iterable[str] | None = None,
    model: str | Path | None = None,
    threads: int | None = None,
    **columns: Any,
) -> pa.Table:
    """Who took what: a row for each post and drug. `posts` is strings, a table or a `Path`."""
    if all(setting is None for setting in (names, drugs, model, threads)):
        return _default_scanner().scan(posts, **columns)
    return Scanner(names=names, drugs=drugs, model=model, threads=threads).scan(posts, **columns)


@cache
def _default_scanner() -> Scanner:
    return Scanner()
