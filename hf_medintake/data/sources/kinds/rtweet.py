"""R's rtweet before 1.0, after which its names are Twitter's. A retweet has no "RT"."""

import pyarrow.compute as pc

from .. import quotations
from ..identity import tweet_identity
from ..source import NUMBER, TRUE, Source

RTWEET = Source(
    name="rtweet",
    recognises=lambda fields: fields.has("status_id") and fields.has("screen_name", "is_retweet"),
    text=("text",),
    id=("status_id",),
    user=("user_id", "screen_name"),
    time=("created_at",),
    id_prefix="x",  # `write_as_csv` adds it, so that no spreadsheet rounds them.
    identify=lambda fields: tweet_identity(pc.utf8_ltrim(fields.first("status_id"), "x")),
    not_own={"is_retweet": TRUE, "retweet_status_id": NUMBER},
    quotations=quotations.in_tweet,
)
