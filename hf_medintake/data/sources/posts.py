"""A batch of posts: the one shape that every source, file and table is read into."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import MedIntakeError, listing
from ..formats.arrays import literal, string_array
from ..formats.records import Records
from ..options import DEFAULT_OPTIONS, ReadOptions
from .fields import Fields, Rows, join, trim, without
from .identity import post_key, tweet_identity, user_key
from .kinds import TABLE, choose_source
from .names import LABEL
from .quotations import Span, merged
from .source import Readings, Source
from .texts import TOO_LONG, first_overlong
from .times import in_utc

# What Reddit and the SMM4H download script leave in place of a post. Arrow compiles a pattern at
# each call, and a Unicode class for the blanks would slow a small scan.
_BLANKS = "[\\s\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*"
_NO_POST = (
    rf"(?i)^{_BLANKS}(|\[ ?(deleted|removed)( by [^\]]{{1,150}})? ?\]|not available"
    rf"|this tweet has been removed or is not available\.?){_BLANKS}$"
)
_ROUNDED = r"^\d([.,]\d*)?[eE]\+\d\d$"
_ROUNDED_TO_A_FEW_DIGITS = r"^\d([.,]\d{1,9})?[eE]\+\d\d$"
_AFTER_TITLE = "\n\n"


@dataclass(frozen=True)
class Posts:
    """Each property is worked out on first use, and is a string array unless it says otherwise.

    `time`, `columns` and `quoted` take a step of Python for each post, so `take` the few that
    matter first.
    """

    rows: Rows
    options: ReadOptions = DEFAULT_OPTIONS
    origin: str = "the table"
    first_row: int = 0  # Rows of the origin that come before this batch
    _taken: "tuple[Posts, np.ndarray] | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Posts":
        return replace(self, rows=self.fields.take(rows), _taken=(self, np.asarray(rows, np.int64)))

    @cached_property
    def table(self) -> pa.Table:
        """The input as it was."""
        return self.rows.to_table() if isinstance(self.rows, Records) else self.rows

    @cached_property
    def fields(self) -> Fields:
        options = vars(self.options)
        chosen = [name for option, name in options.items() if option.endswith("_column")]
        return Fields(self.rows, [*chosen, *self.options.keep])

    @cached_property
    def source(self) -> Source:
        return self._taken[0].source if self._taken else choose_source(self.fields, self.options)

    @cached_property
    def positions(self) -> np.ndarray:
        """Each post's place in its origin, from 0."""
        if self._taken:
            return self._taken[0].positions[self._taken[1]]
        return np.arange(self.first_row, self.first_row + len(self))

    @cached_property
    def text(self) -> pa.Array:
        """The title, if any, and the body. Null where the post is empty, deleted or unavailable."""
        text = self._body
        if self._title.null_count < len(self):
            text = pc.coalesce(join(self._title, text, between=_AFTER_TITLE), self._title, text)
        if (index := first_overlong(text)) is not None:
            raise MedIntakeError(f"{self.origin}: post {self.positions[index] + 1:,} {TOO_LONG}.")
        return text

    @cached_property
    def quoted(self) -> list[list[Span]]:
        """For each post, the spans of `text` that are someone else's words, in order and apart."""
        not_own = self.fields.matching({**TABLE.not_own, **self.source.not_own})
        spans = []
        parts = zip(self.text.to_pylist(), self._body.to_pylist(), strict=True)
        for row, (text, body) in enumerate(parts):
            if text and row in not_own:
                spans.append([(0, len(text))])
            elif body and (found := self.source.quotations(body)):
                title = len(text) - len(body)
                spans.append([(title + start, title + end) for start, end in merged(found)])
            else:
                spans.append([])
        return spans

    @cached_property
    def label(self) -> pa.Array | None:
        """As written, except that a `datasets` ClassLabel gives its names."""
        found = self.fields.strings(self.names_of("label"))
        labels = {name: trim(self._class_names(name, column)) for name, column in found.items()}
        return self._one_of(labels, "label")

    @cached_property
    def id(self) -> pa.Array | None:
        names = self.names_of("id")
        return self._unprefixed(self.fields.first(*names)) if self.fields.may_have(names) else None

    @cached_property
    def tweet_id(self) -> pa.Array | None:
        """The same as `id`, unless the rows are numbered as well."""
        return self.fields.first("tweet_id") if self.fields.has("tweet_id") else self.id

    @cached_property
    def user(self) -> pa.Array | None:
        """An id that was rounded gives way to a name, since many people would share it."""
        if not self.fields.may_have(names := self.names_of("user")):
            return None
        found = self.fields.values(names).values()
        exact = [without(users, _ROUNDED) for users in found]
        users = pc.coalesce(*exact, *found, pa.nulls(len(self), pa.string()))
        if len(damaged := users.filter(pc.match_substring_regex(users, _ROUNDED_TO_A_FEW_DIGITS))):
            raise MedIntakeError(
                f"{self.origin}: the user id {damaged[0]} has been rounded, as spreadsheets do, so "
                "different people would count as one; use the original export with its ids as "
                "text, or name another column with `user_column=`."
            )
        return self._unprefixed(users)

    @cached_property
    def time(self) -> pa.Array | None:
        """In UTC, as 2024-01-15T10:30:00Z, or as written if it is ambiguous."""
        if not self.fields.may_have(names := self.names_of("time")):
            return None
        return in_utc(self.source.read_time(self.fields.first(*names), self.fields))

    @cached_property
    def drug(self) -> pa.Array | None:
        """What `drug_column` says, if one was named."""
        return self.fields.first(*names) if (names := self.names_of("drug")) else None

    @cached_property
    def columns(self) -> dict[str, pa.Array]:
        """What a scan says of a post: `post`, and what there is of `id`, `user` and `time`."""
        nothing = pa.nulls(len(self), pa.string())
        if self.options.id_column:
            known = tweet_identity(self.id or nothing)
        else:
            known = self.source.identify(self.fields)
        given = (known, self.id, self.user, self.time, self.text)
        evidence = [(nothing if column is None else column).to_pylist() for column in given]
        columns = {
            "post": string_array(list(map(post_key, *evidence, self.positions.tolist()))),
            "id": self.id,
            "user": self.user,
            "user_key": None
            if self.user is None
            else string_array(list(map(user_key, evidence[2]))),
            "time": self.time,
        }
        return {name: column for name, column in columns.items() if column is not None}

    @cached_property
    def kept(self) -> dict[str, pa.Array]:
        """The columns named by `keep`, as they are."""
        kept: dict[str, pa.Array] = {}
        for name in self.options.keep:
            self._require(name, "keep")
            kept |= self.fields.find(name) or {name: pa.nulls(len(self))}
        return kept

    @property
    def has_text(self) -> bool:
        if self.options.text_column or self.source is TABLE:
            return bool(self._readings)
        return self.fields.may_have(self.source.text + self.source.title)

    def require_text(self) -> None:
        if not self.has_text:
            raise self.no_column("text")

    def require_columns(self) -> None:
        """Of the first batch, which must have the text and each column that the user named."""
        self.require_text()
        for role in ("id", "user", "time", "drug"):
            self.names_of(role)
        for name in self.options.keep:
            self._require(name, "keep")

    def no_column(self, role: str) -> MedIntakeError:
        wanted = getattr(self.options, f"{role}_column")
        missing = f"column {wanted!r}" if wanted else f"{role} column"
        advice = f"name one with `{role}_column=`"
        if role == "text" and not isinstance(self.rows, Records):
            last = len(self.fields.names)
            advice += f" or, if those are no header, give its position, as in `text_column={last}`"
        return MedIntakeError(
            f"{self.origin}: no {missing} among {listing(self.fields.names)}; {advice}."
        )

    def names_of(self, role: str) -> tuple[str, ...]:
        """The fields that may hold the text, title, label, id, user, time or drug, best first."""
        if (name := getattr(self.options, f"{role}_column", None)) is not None:
            self._require(name, role)
            return (name,)
        if role in ("id", "user", "time"):
            return tuple(dict.fromkeys(getattr(self.source, role) + getattr(TABLE, role)))
        title = () if self.options.text_column else self.source.title
        return {"text": self.source.text, "title": title, "label": LABEL, "drug": ()}[role]

    def _require(self, name: str, role: str) -> None:
        """Only of the first batch: JSON records far into a file may all lack a key."""
        if self.first_row or self._taken or not len(self) or self.fields.find(name):
            return
        if role != "keep":
            raise self.no_column(role)
        raise MedIntakeError(
            f"{self.origin}: no column {name!r} to keep among {listing(self.fields.names)}."
        )

    @cached_property
    def _readings(self) -> Readings:
        """Each reading of the posts that the columns allow."""
        found = self.fields.strings(self.names_of("text"))
        for name in filter(self.fields.is_nested, found):
            raise MedIntakeError(
                f"{self.origin}: {name!r} is text in some records, and a list or an object "
                "in others; make it text in all of them."
            )
        texts = {name: without(text, _NO_POST) for name, text in found.items()}
        return texts if self.options.text_column else self.source.read_text(texts, self.fields)

    @cached_property
    def _body(self) -> pa.Array:
        body = self._one_of(self._readings, "text")
        return pa.nulls(len(self), pa.string()) if body is None else self.source.clean_text(body)

    @cached_property
    def _title(self) -> pa.Array:
        found = self.fields.strings(self.names_of("title")).values()
        titles = pc.coalesce(
            *(without(t, _NO_POST) for t in found), pa.nulls(len(self), pa.string())
        )
        if not found:
            return titles
        # Beside a comment, a title is that of the thread, which someone else wrote.
        is_comment = self.fields.first("comment_id", "parent_id").is_valid()
        return pc.if_else(is_comment, literal(None), titles)

    def _unprefixed(self, ids: pa.Array) -> pa.Array:
        prefix = self.source.id_prefix
        return pc.replace_substring_regex(ids, rf"^{prefix}(\d+)$", r"\1") if prefix else ids

    def _one_of(self, found: Readings, role: str) -> pa.Array | None:
        """Several columns will do, as with tweets and comments mixed, if no row has two answers."""
        agreed = None
        for column in found.values():
            if agreed is not None and pc.not_equal(agreed, column).true_count:
                raise MedIntakeError(
                    f"{self.origin}: the {role} could be in any of {listing(found)}; "
                    f"name one with `{role}_column=`."
                )
            agreed = column if agreed is None else pc.coalesce(agreed, column)
        return agreed

    def _class_names(self, name: str, written: pa.Array) -> pa.Array:
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            metadata = self.rows.schema.metadata  # type: ignore[union-attr]
            classes = json.loads(metadata[b"huggingface"])["info"]["features"][name]["names"]
            ids = string_array([str(number) for number in range(len(classes))])
            return string_array(classes).take(pc.index_in(written, ids))
        return written
