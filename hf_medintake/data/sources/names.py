"""The usual names of columns, and the layouts of the SMM4H files, which have no header."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..options import ReadOptions

# A tweet's whole text is in the first of these that it has.
TWEET_TEXT = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")
REDDIT_TEXT = ("selftext", "body")
OTHER_TEXT = ("tweet", "tweet_text", "post", "post_text", "content", "raw_content", "message")
LABEL = ("label", "labels", "class", "gold", "gold_label", "input_label", "target", "annotation")
# These say the same thing in several ways, so the first that a row has is taken.
ID = ("id_str", "id", "row_id", "tweet_id", "status_id", "post_id")
USER = (
    *("user_id_str", "user_id", "author_id", "user.id_str", "user.id", "user.screen_name"),
    *("user.username", "author.id", "author.username", "author", "username", "screen_name", "user"),
)
TIME = ("created_at", "created_utc", "timestamp", "datetime", "date", "created", "time")
# Some exports give a retweet's text with no "RT", and mark it by such a value in such a column.
RETWEET = {
    ("is_retweet",): r"^(true|t|yes|1|1\.0)$",
    ("retweet",): "^(true|yes)$",  # Elsewhere it is a count.
    ("tweet_type", "type", "referenced_tweets.type"): "^retweet(ed)?$",
    ("retweeted_status_id", "retweeted_user_id", "referenced_tweets.retweeted.id"): r"^\d{2}",
}

_LAYOUTS = {
    r"\d+\t[^\t]+\t[123]": ("tweet_id", "user", "label"),
    r"\d+\t[^\t]+\t[\w-]*-\d+\t[123]": ("tweet_id", "user", "id", "label"),
    r"\d+\t[^\t]+\t[123]\t[^\t]*": ("tweet_id", "user", "label", "text"),
    r"\d+\t[^\t]+\t[^\t]+\t[123]\t[^\t]*": ("tweet_id", "user", "id", "label", "text"),
    r"[^\t]+\t\d+(\t[^\t]*){3}\t[123]": (
        "user",
        "tweet_id",
        "drug_mention",
        "drug",
        "text",
        "label",
    ),
}


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What `Tweet ID`, `tweet_id`, `tweetId` and a repeated `tweet_id (2)` have in common."""
    return re.sub(r" \(\d+\)$|[\W_]", "", name).casefold()


_TEXT_KEYS = frozenset(map(key, TWEET_TEXT + REDDIT_TEXT + OTHER_TEXT))
_USUAL_KEYS = _TEXT_KEYS | frozenset(map(key, ("title", *LABEL, *ID, *USER, *TIME)))


def names_text(names: Iterable[str], options: ReadOptions) -> bool:
    """Whether one of the names is that of the column of posts."""
    chosen = options.text_column
    wanted = {key(chosen), key(chosen.partition(".")[0])} if chosen else _TEXT_KEYS
    return any(key(name) in wanted for name in names if len(name) < 200)


def count_usual(names: Iterable[str]) -> int:
    return sum(key(name) in _USUAL_KEYS for name in names if len(name) < 200)


def smm4h_layout(line: str) -> tuple[str, ...] | None:
    """The columns of an SMM4H file that starts with this line."""
    return next((names for form, names in _LAYOUTS.items() if re.fullmatch(form, line)), None)
