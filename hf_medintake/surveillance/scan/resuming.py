"""Scanning files, with the rows so far kept until the output is whole."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from ...data import Posts, ReadOptions, Tally, read_posts
from ...data.digests import digest, identity
from ...data.formats.arrays import string_array
from ...data.formats.atomic import is_stream
from ...data.formats.files import FilePath, list_files, name_of
from ...data.sources.reader import EarlierOutputs
from ...errors import MedIntakeError
from ...runtime.threads import map_ahead
from ..provenance import SUFFIX, Authors, Recorder, writing_scan
from .journal import Journal, clear_journals, is_journal
from .rows import renumbered
from .scanner import Scanner

# A batch's rows, numbered within their file, and who wrote its posts.
Scanned = tuple[pa.Table, Authors]


def scan_files(
    scanner: Scanner,
    sources: Sequence[FilePath],
    output: FilePath,
    options: ReadOptions,
    *,
    format: str | None = None,
    other_inputs: Sequence[FilePath] = (),
    on_batch: Callable[[pa.Table, int], None] = lambda rows, posts: None,
) -> Tally:
    """With several files, rows also name their `file`. Meanwhile they wait in `OUTPUT.work`."""
    skipped: list[str] = []
    files, outputs = list_files(sources, skipped), EarlierOutputs(sources)
    strays = [name for name in skipped if not (is_journal(name) or name.endswith(SUFFIX))]
    tally, recorder = Tally(skipped_files=strays), Recorder(scanner.provenance, options)
    work, first_row = Path(f"{output}.work"), 0
    settings = None if is_stream(output) else digest(scanner.identity, options)
    inputs = [*sources, *other_inputs]
    with writing_scan(output, recorder.finish, inputs=inputs, format=format) as writer:
        for file in files:
            journal, offset = None, first_row
            if settings and not is_stream(file):
                journal = Journal(work, digest(settings, Path(file).resolve(), identity(str(file))))
            for rows, authors in _scan_file(scanner, file, options, journal, tally, outputs):
                rows, posts = renumbered(rows, offset), int(authors.posts.sum())
                if len(files) > 1:
                    names = string_array([name_of(file)] * len(rows))
                    rows = rows.add_column(rows.num_columns - len(options.keep), "file", names)
                writer.write(rows)
                recorder.add(rows, authors)
                on_batch(rows, posts)
                first_row += posts
    if settings:
        clear_journals(work)
    return tally


def _scan_file(
    scanner: Scanner,
    file: FilePath,
    options: ReadOptions,
    journal: Journal | None,
    tally: Tally,
    outputs: EarlierOutputs,
) -> Iterator[Scanned]:
    """An unfinished file is read from its top, as a compressed one must be, but judged once."""
    done = 0
    for rows, facts in journal.entries() if journal else ():
        if "finished" in facts:
            outputs.check(file, facts["columns"])
            tally.add(**facts["finished"])
            return
        done += 1
        yield rows, Authors.from_lists(*facts["authors"])

    own, columns = Tally(), list[str]()

    def unjudged() -> Iterator[Posts]:
        for number, posts in enumerate(read_posts([file], options, own)):
            if number == 0:
                columns.extend(posts.fields.names if len(posts) else [])
                if {"mention", "drug", "p_adr"} <= set(posts.fields.names):
                    raise MedIntakeError(
                        f"{posts.origin} is itself a scan; keep it apart from the posts."
                    )
                outputs.check(file, columns)
            if number >= done:
                yield posts

    for posts, rows in map_ahead(
        lambda posts: scanner.scan_batch(posts, posts.first_row),
        unjudged(),
        in_background=not scanner.is_accurate,
    ):
        authors = Authors.of(posts)
        if journal:
            journal.append(rows, authors=authors.to_lists())
        yield rows, authors
    counts = {"layouts": own.layouts, "missing": own.missing, "broken": own.broken}
    tally.add(own.layouts, own.missing, own.broken)
    if journal:
        journal.append(pa.table({}), finished=counts, columns=columns)
