"""Twitter's API v2: its pages and stream, as twarc2 saves them, and `twarc2 flatten`."""

from .. import quotations
from ..fields import Fields
from ..identity import tweet_identity
from ..source import Source

# twarc-csv has none of these, but columns such as `public_metrics.like_count`.
_OBJECTS = {"referenced_tweets", "note_tweet", "public_metrics", "__twarc"}


def _recognises(fields: Fields) -> bool:
    return not _OBJECTS.isdisjoint(fields.names) or fields.is_nested("edit_history_tweet_ids")


TWITTER_V2 = Source(
    name="twitter-v2",
    recognises=_recognises,
    envelopes=("data",),
    text=("note_tweet.text", "text"),
    id=("id",),
    user=("author_id", "author.id", "author.username"),
    time=("created_at",),
    identify=lambda fields: tweet_identity(fields.first("id")),
    not_own={"referenced_tweets.type": '(^|")retweeted("|$)'},
    quotations=quotations.in_tweet,
)
