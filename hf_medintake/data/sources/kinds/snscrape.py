"""snscrape's tweets. Its Reddit posts have Reddit's own names."""

from .. import quotations
from ..identity import tweet_identity
from ..source import NUMBER, Source

SNSCRAPE = Source(
    name="snscrape",
    recognises=lambda fields: fields.has("renderedContent", "retweetedTweet"),
    text=("rawContent", "content", "renderedContent"),  # `content` is the first's older name.
    id=("id",),
    user=("user.id", "user.username", "username"),
    time=("date",),
    identify=lambda fields: tweet_identity(fields.first("id")),
    not_own={
        "retweetedTweet.id": NUMBER,
        "retweetedTweet": "^https://",
    },  # A tweet prints as its link.
    quotations=quotations.in_tweet,
)
