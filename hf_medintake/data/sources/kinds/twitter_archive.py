"""An account's own archive: tweets.js, and note-tweet.js for the whole text of long tweets."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..fields import Fields, join, only, without
from ..identity import tweet_identity
from ..times import in_utc
from .twitter_v1 import TWITTER_V1

_CUT_SHORT = r"…(\s*https://t\.co/\w+)*$"
_OPENING = r"(?s)^(?:@\w+ )*(.{0,20}).*"  # A note lacks the names that a reply starts with.


def _identify(fields: Fields) -> pa.Array:
    """A note does not give its tweet's id, so the two are tied by their time and first words."""
    cut = without(only(fields.first("full_text"), _CUT_SHORT), "^RT @")
    opening = pc.replace_substring_regex(
        pc.coalesce(fields.first("core.text"), cut), _OPENING, r"\1"
    )
    long_tweet = join("note", in_utc(fields.first("created_at")), opening, between=":")
    return pc.coalesce(long_tweet, tweet_identity(fields.first("id_str", "id")))


TWITTER_ARCHIVE = replace(
    TWITTER_V1,
    name="twitter-archive",
    recognises=lambda fields: (
        fields.has("noteTweetId", "edit_info")
        or (fields.has("id_str") and fields.has("full_text") and not fields.has("user"))
    ),
    envelopes=("tweet", "noteTweet"),
    text=("core.text", "full_text", "text"),
    id=("id_str", "id", "noteTweetId"),
    identify=_identify,
)
