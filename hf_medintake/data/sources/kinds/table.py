"""A plain table: anything else, read by the usual names of columns."""

import pyarrow as pa
import pyarrow.compute as pc

from ...formats.grid import key
from .. import quotations
from ..fields import Fields, without
from ..identity import POST_KEY, tweet_identity
from ..source import NUMBER, TRUE, Readings, Source
from .twitter_v1 import TWITTER_V1
from .twitter_v2 import TWITTER_V2

_TWEET_TEXT = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")
_OTHER_TEXT = ("tweet", "tweet_text", "post", "post_text", "content", "raw_content", "message")


def _read_text(texts: Readings, fields: Fields) -> Readings:
    if "post" in texts:  # In a scan, and in what is made of one, it is the post's key.
        texts = texts | {"post": without(texts["post"], POST_KEY)}
    tweets = {name: text for name, text in texts.items() if key(name) in map(key, _TWEET_TEXT)}
    others = {name: text for name, text in texts.items() if name not in tweets}
    return TWITTER_V1.read_text(tweets, fields) | others


def _identify(fields: Fields) -> pa.Array:
    """Not by `post_id`, nor by `id` beside `comment_id`: a thread's comments may all share it."""
    names = ["tweet_id", "status_id", "id_str", *([] if fields.has("comment_id") else ["id"])]
    return pc.coalesce(*(tweet_identity(fields.first(name)) for name in names))


TABLE = Source(
    name="table",
    recognises=lambda fields: True,
    envelopes=("tweets", "posts"),
    text=(*_TWEET_TEXT, "selftext", "body", *_OTHER_TEXT),
    title=("title",),
    id=("id_str", "id", "row_id", "comment_id", "tweet_id", "status_id", "post_id"),
    user=(
        *("user_id_str", "user_id", "author_id", "user.id_str", "user.id", "user.screen_name"),
        *("user.username", "author.id", "author.username", "author", "username", "screen_name"),
        *("handle", "author_name", "user"),
    ),
    time=(
        *("created_at", "created_utc", "posted_at", "published_at", "timestamp", "datetime"),
        *("date", "created", "time"),
    ),
    read_text=_read_text,
    identify=_identify,
    not_own={
        **TWITTER_V1.not_own,
        **TWITTER_V2.not_own,
        "is_retweet": TRUE,
        "retweet": "^(true|yes)$",  # Elsewhere it is a count.
        **dict.fromkeys(["tweet_type", "type"], "^retweet(ed)?$"),
        **dict.fromkeys(["retweeted_user_id", "referenced_tweets.retweeted.id"], NUMBER),
    },
    quotations=lambda text: quotations.in_tweet(text) + quotations.in_lines(text),
)
