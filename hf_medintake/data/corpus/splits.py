"""A folder of splits, such as the SMM4H corpus, and the join of its ID files with an archive."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError, listing
from ..formats.arrays import string_array
from ..formats.files import FilePath, list_files
from ..options import ReadOptions
from ..sources.names import count_usual
from ..sources.posts import Posts
from ..sources.reader import read_file, read_posts
from ..sources.tally import Tally

# Tried in this order, since SMM4H's validation files also have the training files' names.
_SPLIT_NAMES = {
    "validation": r"dev|development|val|valid|validation|training.set.2",
    "test": r"test|testing|evaluation",
    "train": r"train|training|personal.intake.tweets",
}


def read_splits(
    source: FilePath | Sequence[FilePath],
    options: ReadOptions,
    archive: FilePath | None,
    tally: Tally,
) -> dict[str, list[Posts]]:
    """The batches of each split. There is one, "all", unless the files are named for splits."""
    splits = {}
    for split, paths in _files_by_split(source, archive, tally.skipped_files).items():
        batches = [posts for path in paths for posts in read_file(path, options, tally)]
        splits[split] = _with_text(batches, archive)
        for posts in splits[split]:
            tally.count(posts)
    return splits


def _files_by_split(
    source: FilePath | Sequence[FilePath], archive: FilePath | None, skipped: list[str]
) -> dict[str, list[FilePath]]:
    archived = {Path(path).resolve() for path in list_files(archive or [])}
    paths = [path for path in list_files(source, skipped) if Path(path).resolve() not in archived]
    sources = [source] if isinstance(source, FilePath) else source
    if not paths:
        raise MedIntakeError("No files of labels were given.")
    if len(sources) > 1 or not Path(sources[0]).is_dir():
        return {"all": paths}
    splits = {path: _split_of(Path(path).relative_to(sources[0])) for path in paths}
    if not any(splits.values()):
        return {"all": paths}
    if strays := [Path(path).name for path in paths if not splits[path]]:
        raise MedIntakeError(
            f"{sources[0]}: cannot tell the split of {listing(strays)}; put train, dev or test in "
            "the name, move it out of the folder, or pass it as `archive=` if it holds the tweets."
        )
    return {
        split: [path for path in paths if splits[path] == split]
        for split in ("train", "validation", "test")
        if split in splits.values()
    }


def _split_of(path: Path) -> str | None:
    for part in reversed(path.parts):
        for split, words in _SPLIT_NAMES.items():
            if re.search(rf"(?<![a-z])({words})(?![a-z])", part.lower()):
                return split
    return None


def _with_text(batches: list[Posts], archive: FilePath | None) -> list[Posts]:
    """Adds the rows that only the ID files have, and fills in missing text from the archive."""
    listed = [posts for posts in batches if _lists_ids(posts)]
    whole = [posts for posts in batches if not _lists_ids(posts)]
    for posts in whole:
        if posts.first_row == 0:
            posts.require_text()
    if not whole and archive is None:
        raise MedIntakeError(
            f"{listed[0].origin}: has ids and labels, but no column of posts. If they are SMM4H's "
            "tweet IDs, get the tweets from the X API or an archive as JSON Lines, and pass that "
            "file as `archive=`."
        )
    if listed:
        downloaded = string_array([id for posts in whole for id in _tweet_ids(posts)])
        for posts in listed:
            is_new = pc.invert(pc.is_in(string_array(_tweet_ids(posts)), downloaded))
            table = posts.table.filter(is_new)
            whole.append(replace(posts, rows=table.append_column("text", pa.nulls(len(table)))))
    return whole if archive is None else _fill_from(archive, whole)


def _lists_ids(posts: Posts) -> bool:
    """A column with an unusual name may be the text, and gets another message."""
    names = posts.table.column_names
    return not posts.has_text and posts.tweet_id is not None and count_usual(names) == len(names)


def _tweet_ids(posts: Posts) -> list[str | None]:
    ids = posts.tweet_id
    return [None] * len(posts) if ids is None else ids.to_pylist()


def _fill_from(archive: FilePath, batches: list[Posts]) -> list[Posts]:
    """Streams the archive, which may be far larger than memory, for the posts that are missing."""
    rows = [list(zip(_tweet_ids(posts), posts.text.to_pylist(), strict=True)) for posts in batches]
    wanted = string_array([id for batch in rows for id, text in batch if id and text is None])
    found: dict[str | None, str] = {}
    for posts in read_posts([archive]) if len(wanted) else ():
        if posts.tweet_id is not None:
            keep = pc.and_(pc.is_in(posts.tweet_id, wanted), posts.text.is_valid())
            ids, texts = posts.tweet_id.filter(keep), posts.text.filter(keep)
            found.update(zip(ids.to_pylist(), texts.to_pylist(), strict=True))
        elif posts.first_row == 0 and len(posts):
            raise MedIntakeError(f"{posts.origin}: the archive has no id_str, id or tweet_id.")
    return [
        _replace_text(posts, [text or found.get(id) for id, text in batch])
        for posts, batch in zip(batches, rows, strict=True)
    ]


def _replace_text(posts: Posts, texts: list[str | None]) -> Posts:
    table = posts.table.drop_columns(["text"] if "text" in posts.table.column_names else [])
    options = replace(posts.options, text_column="text")
    return replace(posts, rows=table.append_column("text", string_array(texts)), options=options)
