"""twarc-csv: v2 tweets flattened. A retweet has its original's text, with no "RT"."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..source import NUMBER
from .twitter_v2 import TWITTER_V2


def _with_line_breaks(texts: pa.Array) -> pa.Array:
    r"""It writes each as \n, so a text that has a real one is not its work."""
    return pc.if_else(
        pc.match_substring(texts, "\n"), texts, pc.replace_substring(texts, r"\n", "\n")
    )


TWARC_CSV = replace(
    TWITTER_V2,
    name="twarc-csv",
    recognises=lambda fields: (
        fields.has("referenced_tweets.retweeted.id")
        or all(map(fields.has, ("id", "author_id", "created_at")))
    ),
    envelopes=(),
    clean_text=_with_line_breaks,
    not_own=dict.fromkeys(["referenced_tweets.retweeted.id", "retweeted_user_id"], NUMBER),
)
