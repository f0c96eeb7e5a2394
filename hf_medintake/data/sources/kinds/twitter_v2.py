"""Twitter's API v2: its pages and stream, as twarc2 saves them, and `twarc2 flatten`."""

from .. import quotations
from ..identity import tweet_identity
from ..source import Source

_OBJECTS = (
    "edit_history_tweet_ids",
    "referenced_tweets",
    "note_tweet",
    "public_metrics",
    "__twarc",
)

TWITTER_V2 = Source(
    name="twitter-v2",
    recognises=lambda fields: any(map(fields.is_nested, _OBJECTS)),
    envelopes=("data",),
    text=("note_tweet.text", "text"),
    id=("id",),
    user=("author_id", "author.id", "author.username"),
    time=("created_at",),
    identify=lambda fields: tweet_identity(fields.first("id")),
    not_own={"referenced_tweets.type": '(^|")retweeted("|$)'},
    quotations=quotations.in_tweet,
)
