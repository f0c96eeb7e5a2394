"""What there is to know about a kind of export. Each is a file in kinds/."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from ..formats.grid import key
from .fields import Fields
from .quotations import Span
from .times import date_and_clock

Readings = dict[str, pa.Array]  # Texts, by the field that they are from

# Patterns for `Source.not_own`
TRUE = r"^(true|t|yes|1|1\.0)$"
NUMBER = r"^x?[1-9]"  # An id, even as a float or with rtweet's x; not the 0 or NA that fills a gap


def first_filled(texts: Readings, fields: Fields) -> Readings:
    """For fields that say the same thing, the fullest first."""
    if len(set(map(key, texts))) < len(texts):
        return texts  # Two columns with one name are for the user to choose between.
    return {next(reversed(texts)): pc.coalesce(*texts.values())} if texts else {}


def side_by_side(texts: Readings, fields: Fields) -> Readings:
    """For fields of which a row should fill only one."""
    return texts


@dataclass(frozen=True, kw_only=True)
class Source:
    """The tuples name fields, best first. A plain table's id, user, time and marks also apply."""

    name: str
    recognises: Callable[[Fields], bool]
    envelopes: tuple[str, ...] = ()  # Keys under which a page of results has its posts

    text: tuple[str, ...]
    title: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    user: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    id_prefix: str = ""  # What the tool puts before ids, of posts and of users

    read_text: Callable[[Readings, Fields], Readings] = first_filled
    clean_text: Callable[[pa.Array], pa.Array] = lambda texts: texts
    read_time: Callable[[pa.Array, Fields], pa.Array] = date_and_clock
    # A name for each post that no other post has, in any file; null where the row gives none
    identify: Callable[[Fields], pa.Array]

    # Fields, each with the pattern by which it marks a whole post as a repost or a bot's
    not_own: Mapping[str, str] = field(default_factory=dict)
    # The parts of a text, after its title, that repeat someone else
    quotations: Callable[[str], list[Span]] = lambda text: []
