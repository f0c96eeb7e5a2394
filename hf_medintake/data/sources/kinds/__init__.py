"""A file for each kind of export, and the choice among them."""

from ....errors import MedIntakeError
from ...formats.grid import key
from ...options import ReadOptions
from ..fields import Fields
from ..source import Source
from .bluesky import BLUESKY
from .hydrator import HYDRATOR
from .mastodon import MASTODON
from .reddit import REDDIT
from .rtweet import RTWEET
from .snscrape import SNSCRAPE
from .table import TABLE
from .twarc_csv import TWARC_CSV
from .twint import TWINT
from .twitter_archive import TWITTER_ARCHIVE
from .twitter_v1 import TWITTER_V1
from .twitter_v2 import TWITTER_V2

# The first that recognises a batch is taken, so the more particular come first.
SOURCES = {
    source.name: source
    for source in (
        *(BLUESKY, MASTODON, REDDIT, TWINT, SNSCRAPE, RTWEET, HYDRATOR),
        *(TWITTER_ARCHIVE, TWITTER_V1, TWITTER_V2, TWARC_CSV, TABLE),
    )
}
ENVELOPES = tuple(dict.fromkeys(name for source in SOURCES.values() for name in source.envelopes))


def choose_source(fields: Fields, options: ReadOptions) -> Source:
    if options.source is None:
        fitting = (source for source in SOURCES.values() if source.recognises(fields))
        return next(
            source for source in fitting if options.text_column or _reads_all(source, fields)
        )
    if options.source not in SOURCES:
        raise MedIntakeError(f"`source=` is one of {', '.join(SOURCES)}, not {options.source!r}.")
    return SOURCES[options.source]


def _reads_all(source: Source, fields: Fields) -> bool:
    """A mixture of exports, or one whose text was renamed, is a plain table."""
    own = {key(part) for name in source.text for part in (name, name.partition(".")[0])}
    others = [name for name in TABLE.text if key(name) not in own]
    has_text = fields.may_have(source.text + source.title)
    return source is TABLE or (has_text and not fields.may_have(others))
