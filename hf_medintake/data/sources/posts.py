"""A batch of rows, and which of its columns hold the text, label, id, user and time."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError, listing
from ..formats.arrays import literal, string_array
from ..formats.cells import as_strings, column_from, holds_objects, plain_strings, values_of
from ..options import DEFAULT_OPTIONS, ReadOptions
from . import names
from .names import key
from .texts import TOO_LONG, first_overlong

# What Reddit and the SMM4H download script leave in place of a post.
_NO_POST = (
    r"(?i)^[\s\pZ]*(|\[deleted( by user)?\]|\[removed\]|\[ removed by reddit \]|not available"
    r"|this tweet has been removed or is not available\.?)[\s\pZ]*$"
)
_DATE_AND_CLOCK = r"^\d+[-/.]\d+[-/.]\d+ \d\d?:\d\d[\d:.]*( ?[AaPp][Mm])?$"
_NO_VALUE = r"^(|\[deleted\])$"


@dataclass(frozen=True)
class Posts:
    """`table` is the input as it was. The properties are string arrays, worked out on first use."""

    table: pa.Table
    options: ReadOptions = DEFAULT_OPTIONS
    origin: str = "the table"
    first_row: int = 0  # Rows of the source that come before this batch
    _objects: dict[str, list[Any]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def text(self) -> pa.Array:
        """Null where the post is empty, deleted or unavailable."""
        text = self._one_of(self._texts, "text")
        if text is None:
            return pa.nulls(len(self), pa.string())
        if (index := first_overlong(text)) is not None:
            raise MedIntakeError(f"{self.origin}: post {self.first_row + index + 1:,} {TOO_LONG}.")
        return text

    @cached_property
    def label(self) -> pa.Array | None:
        """As written, except that a `datasets` ClassLabel gives its names."""
        found = self._find(self._wanted("label") or names.LABEL)
        labels = {name: _trim(self._class_names(name, column)) for name, column in found.items()}
        return self._one_of(labels, "label")

    @cached_property
    def id(self) -> pa.Array | None:
        return self._first_of("id", names.ID)

    @cached_property
    def tweet_id(self) -> pa.Array | None:
        """The same as `id`, unless the rows are numbered as well."""
        found = self._find(["tweet_id"])
        return _trim(pc.coalesce(*found.values())) if found else self.id

    @cached_property
    def user(self) -> pa.Array | None:
        return self._first_of("user", names.USER)

    @cached_property
    def time(self) -> pa.Array | None:
        time = self._first_of("time", names.TIME)
        if time is None or not (clocks := self._find(["time"])):
            return time
        # A date and a time of day may have a column each.
        both = pc.binary_join_element_wise(time, pc.coalesce(*clocks.values()), literal(" "))
        return pc.coalesce(
            pc.if_else(pc.match_substring_regex(both, _DATE_AND_CLOCK), both, time), time
        )

    @cached_property
    def retweets(self) -> set[int]:
        """The rows that a column marks as retweets."""
        marks = [(c, mark) for n, mark in names.RETWEET.items() for c in self._find(n).values()]
        if "referenced_tweets" in self.table.column_names:  # API v2's list of objects
            marks.append((as_strings(self._column("referenced_tweets")), "retweeted"))
        found = (pc.match_substring_regex(column, mark, ignore_case=True) for column, mark in marks)
        return {row for is_marked in found for row in pc.indices_nonzero(is_marked).to_pylist()}

    @property
    def has_text(self) -> bool:
        return bool(self._texts)

    def require_text(self) -> None:
        if not self.has_text:
            raise self.no_column("text")

    def no_column(self, role: str) -> MedIntakeError:
        wanted = getattr(self.options, f"{role}_column")
        return MedIntakeError(
            f"{self.origin}: no {f'column {wanted!r}' if wanted else f'{role} column'} among "
            f"{listing(self.table.column_names)}; name one with `{role}_column=`."
        )

    @cached_property
    def _texts(self) -> dict[str, pa.Array]:
        """Each reading of the posts that the columns allow."""
        if wanted := self._wanted("text"):
            return self._find_text(wanted)
        return self._tweet_text() | self._reddit_text() | self._find_text(names.OTHER_TEXT)

    def _tweet_text(self) -> dict[str, pa.Array]:
        if not (found := self._find_text(names.TWEET_TEXT)):
            return {}
        if len(set(map(key, found))) < len(found):
            return found  # Two columns with one name are for the user to choose between.
        text = pc.coalesce(*found.values())
        # API v1.1 cuts a retweet short, and has the whole text in the original.
        original = self._find_text(f"retweeted_status.{name}" for name in names.TWEET_TEXT)
        if original:
            prefix = pc.struct_field(pc.extract_regex(text, r"^(?P<prefix>RT @\w+: )"), "prefix")
            whole = pc.binary_join_element_wise(
                prefix, pc.coalesce(*original.values()), literal("")
            )
            text = pc.coalesce(whole, text)
        return {next(reversed(found)): text}

    def _reddit_text(self) -> dict[str, pa.Array]:
        found = self._find_text(names.REDDIT_TEXT)
        if found and (titles := self._find_text(["title"])):
            title, body = pc.coalesce(*titles.values()), pc.coalesce(*found.values())
            both = pc.binary_join_element_wise(title, body, literal("\n\n"))
            return {next(iter(found)): pc.coalesce(both, title, body)}
        return found

    def _find_text(self, wanted: Iterable[str]) -> dict[str, pa.Array]:
        found = self._find(wanted)
        for name in found.keys() & self.table.column_names:
            if holds_objects(self._column(name)):
                raise MedIntakeError(
                    f"{self.origin}: {name!r} is text in some records, and a list or an object "
                    "in others; make it text in all of them."
                )
        return {name: _without(text, _NO_POST) for name, text in found.items()}

    def _first_of(self, role: str, usual: Iterable[str]) -> pa.Array | None:
        found = self._find(self._wanted(role) or usual)
        return pc.coalesce(*map(_trim, found.values())) if found else None

    def _one_of(self, found: dict[str, pa.Array], role: str) -> pa.Array | None:
        """Several columns will do, as with tweets and comments mixed, if no row has two answers."""
        merged = None
        for column in found.values():
            if merged is not None and pc.not_equal(merged, column).true_count:
                raise MedIntakeError(
                    f"{self.origin}: the {role} could be in any of {listing(found)}; "
                    f"name one with `{role}_column=`."
                )
            merged = column if merged is None else pc.coalesce(merged, column)
        return merged

    def _wanted(self, role: str) -> list[str]:
        """The column that the user named. JSON records far into a file may all lack it."""
        name = getattr(self.options, f"{role}_column")
        if name is not None and self.first_row == 0 and len(self) and not self._find([name]):
            raise self.no_column(role)
        return [] if name is None else [name]

    def _find(self, wanted: Iterable[str]) -> dict[str, pa.Array]:
        """The columns with these names as strings. `user.id` also finds a key of an object."""
        found, chosen = {}, vars(self.options).values()
        for name in wanted:
            # A name that the user gave exactly singles out one of `Text` and `text`.
            is_exact = name in chosen and name in self.table.column_names
            matches = [name] if is_exact else self._columns_by_key.get(key(name), [])
            columns = {match: self._column(match) for match in matches} or {name: self._inner(name)}
            for match, column in columns.items():
                if column is not None and (strings := plain_strings(column)) is not None:
                    found[match] = strings
        return found

    @cached_property
    def _columns_by_key(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for name in self.table.column_names:
            columns.setdefault(key(name), []).append(name)
        return columns

    def _column(self, name: str) -> pa.Array:
        column = self.table.column(self.table.column_names.index(name))
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if column.type in (pa.binary(), pa.large_binary()):
            with suppress(pa.ArrowInvalid):  # Older Parquet writers do not mark text as text.
                return column.cast(pa.string())
        return column

    def _inner(self, path: str) -> pa.Array | None:
        outer, *keys = path.split(".")
        if not keys or outer not in self.table.column_names:
            return None
        if outer not in self._objects:
            column = self._column(outer)
            self._objects[outer] = values_of(column) if holds_objects(column) else []
        values = self._objects[outer]
        for name in keys:
            values = [value.get(name) if isinstance(value, dict) else None for value in values]
        return column_from(values) if any(value is not None for value in values) else None

    def _class_names(self, name: str, written: pa.Array) -> pa.Array:
        with suppress(LookupError, TypeError, ValueError):
            features = json.loads(self.table.schema.metadata[b"huggingface"])["info"]["features"]
            classes = features[name]["names"]
            ids = string_array([str(number) for number in range(len(classes))])
            return string_array(classes).take(pc.index_in(written, ids))
        return written


def _trim(column: pa.Array) -> pa.Array:
    """Also undoes the 12.0 that pandas makes of 12 in a column with gaps."""
    column = pc.utf8_trim_whitespace(column)
    if pc.ends_with(column, ".0").true_count:
        column = pc.replace_substring_regex(column, r"^(\d+)\.0$", r"\1")
    return _without(column, _NO_VALUE)


def _without(column: pa.Array, pattern: str) -> pa.Array:
    matches = pc.match_substring_regex(column, pattern)
    return pc.if_else(matches, literal(None), column) if matches.true_count else column
