"""Twitter's API v1.1, as it gave tweets and as twarc 1 saves them."""

import pyarrow as pa
import pyarrow.compute as pc

from .. import quotations
from ..fields import Fields, join
from ..identity import tweet_identity
from ..source import NUMBER, Readings, Source, first_filled

_TEXT = ("extended_tweet.full_text", "full_text", "text")


def _read_text(texts: Readings, fields: Fields) -> Readings:
    """A retweet is cut short, and has the whole text in its original."""
    readings = first_filled(texts, fields)
    originals = fields.strings(f"retweeted_status.{name}" for name in _TEXT)
    if not originals:
        return readings
    original = pc.coalesce(*originals.values())
    return {name: pc.coalesce(join(_prefix(t), original), t) for name, t in readings.items()}


def _prefix(texts: pa.Array) -> pa.Array:
    return pc.struct_field(pc.extract_regex(texts, r"^(?P<prefix>RT @\w+: )"), "prefix")


TWITTER_V1 = Source(
    name="twitter-v1",
    recognises=lambda fields: fields.has("id_str"),
    envelopes=("statuses",),
    text=_TEXT,
    id=("id_str", "id"),
    user=("user.id_str", "user.id", "user.screen_name"),
    time=("created_at",),
    read_text=_read_text,
    identify=lambda fields: tweet_identity(fields.first("id_str", "id")),
    not_own=dict.fromkeys(["retweeted_status.id_str", "retweeted_status.id"], NUMBER),
    quotations=quotations.in_tweet,
)
