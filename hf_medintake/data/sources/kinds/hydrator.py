"""The CSV of DocNow's Hydrator, and of twarc 1. A retweet has its original's text, with no "RT"."""

from dataclasses import replace

from ..source import NUMBER
from .twitter_v1 import TWITTER_V1

HYDRATOR = replace(
    TWITTER_V1,
    name="hydrator",
    recognises=lambda fields: fields.has(
        "retweet_id", "retweet_screen_name", "retweet_or_quote_id"
    ),
    envelopes=(),
    user=("user_id", "user_screen_name"),
    not_own={"retweet_id": NUMBER, "retweet_screen_name": r"^\w{4,}$", "tweet_type": "^retweet$"},
)
