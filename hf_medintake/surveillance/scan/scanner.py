"""`scan`: from posts to a row for each post and drug."""

from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...data import LABELS, Posts
from ...data.digests import digest, identity
from ...data.formats.arrays import string_array
from ...data.formats.merge import concatenate
from ...data.sources.in_memory import batches_of, options_of
from ...drugs import DrugFinder
from ...drugs.own_names import Names
from ...errors import MedIntakeError, listing
from ...pretrained import pretrained_path
from ...reactions import ReactionTerms
from ...runtime import Classifier
from ...runtime.accurate import Accurate
from ...runtime.checkpoint import Checkpoint, locate
from ...runtime.drug_use import DrugUseReader
from ..provenance import Authors, Provenance, Recorder, weights_name, with_provenance
from .judging import judge, judgement_columns
from .post_drugs import post_drugs
from .rows import scan_rows

_SHAPE_THE_ROWS = (
    "data/formats",
    "data/sources",
    "data/sources/kinds",
    "drugs",
    "model",
    "reactions",
    "runtime",
)


class Scanner:
    """Holds the names and models.

    Args:
        names: More drug names.
        drugs: Keep only these drugs and classes.
        terms: A table of reaction phrases and terms, in place of the bundled one.
        model: Another per-drug model; or an intake model of whole posts, to give `label`.
        accurate: Pass what the small model doubts to the teacher, whose base is downloaded.
    """

    def __init__(
        self,
        *,
        names: Names | None = None,
        drugs: Iterable[str] | None = None,
        terms: str | Path | None = None,
        model: str | Path | None = None,
        accurate: Accurate = False,
        threads: int | None = None,
    ) -> None:
        self._drugs = None if drugs is None else (drugs,) if isinstance(drugs, str) else (*drugs,)
        self.finder = DrugFinder(names=names, drugs=self._drugs)
        self.terms, self._has_own_terms = ReactionTerms(terms), terms is not None
        self.is_accurate = bool(accurate)
        self._threads, bundled = threads, Path(pretrained_path("drug_use"))
        self._folder = bundled if model is None else locate(model)
        self.model = None if self._folder.samefile(bundled) else Path(str(model)).resolve().name
        checkpoint, self._intake = Checkpoint.read(self._folder), None
        if not checkpoint.is_drug_use:
            if sorted(checkpoint.labels) != sorted(LABELS):
                raise MedIntakeError(
                    f"A scan needs a per-drug model or a model of {listing(LABELS)}, "
                    f"not {listing(checkpoint.labels)}."
                )
            self._intake = Classifier(checkpoint, threads=threads)
            checkpoint = Checkpoint.read(bundled)
        self._reader = DrugUseReader(checkpoint, accurate=accurate, threads=threads)
        self._models = {"model": bundled if self._intake else self._folder}
        if self._intake:
            self._models["intake model"] = self._folder
        if self._reader.opinion:
            self._models["teacher"] = self._reader.opinion.folder

    @property
    def identity(self) -> str:
        """Changes with anything that could change a scan's rows."""
        package = Path(__file__).parents[2]
        code = [Path(__file__).parent, *(package / name for name in _SHAPE_THE_ROWS)]
        files = [identity(str(folder)) for folder in (*code, *self._models.values())]
        wanted = sorted(self.finder.wanted or ())
        return digest(files, self.model, self.finder.own_entries, wanted, self.terms.identity)

    @cached_property
    def provenance(self) -> Provenance:
        """What a scan records of the scanner."""
        options = {
            "own_names": str(len(self.finder.own_entries) or ""),
            "own_terms": self.terms.identity if self._has_own_terms else "",
        }
        names = {self._folder: self.model}
        if (opinion := self._reader.opinion) and opinion.accurate is not True:
            names[opinion.folder] = opinion.folder.resolve().name
        return Provenance(
            models={
                role: weights_name(names.get(folder) or "bundled", folder)
                for role, folder in self._models.items()
            },
            options={name: value for name, value in options.items() if value},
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

    def scan_batch(self, posts: Posts, first_row: int) -> pa.Table:
        """`first_row` is the number in the scan of the batch's first post."""
        drugs = post_drugs(posts, self.finder, self._threads)
        judged = judge(drugs, self._reader, self._threads)
        columns = drugs.columns | judgement_columns(drugs, judged, self.terms, self._intake)
        if self.model is not None:
            columns["model"] = string_array([self.model] * len(drugs.which))
        return scan_rows(drugs.posts, drugs.which, columns, first_row - posts.first_row)


def scan(
    posts: Any,
    *,
    names: Names | None = None,
    drugs: Iterable[str] | None = None,
    terms: str | Path | None = None,
    model: str | Path | None = None,
    accurate: Accurate = False,
    threads: int | None = None,
    **columns: Any,
) -> pa.Table:
    """Who took what: a row for each post and drug. `posts` is strings, a table or a `Path`."""
    if not accurate and all(setting is None for setting in (names, drugs, terms, model, threads)):
        return _default_scanner().scan(posts, **columns)
    scanner = Scanner(
        names=names, drugs=drugs, terms=terms, model=model, accurate=accurate, threads=threads
    )
    return scanner.scan(posts, **columns)


@cache
def _default_scanner() -> Scanner:
    return Scanner()
