"""Reddit: the API's listings, the Pushshift and Arctic Shift dumps, and tables made with PRAW."""

import pyarrow as pa
import pyarrow.compute as pc

from ...formats.arrays import literal
from .. import quotations
from ..fields import Fields, join, only
from ..source import Source, side_by_side


def _recognises(fields: Fields) -> bool:
    has_tweets = fields.has("id_str", "edit_history_tweet_ids", "referenced_tweets")
    return fields.has("subreddit", "selftext", "created_utc", "link_id") and not has_tweets


def _identify(fields: Fields) -> pa.Array:
    """Submissions and comments are numbered apart. Digits alone may only number a file's rows."""
    written = only(fields.first("comment_id", "id"), r"^(t[13]_)?[0-9a-z]*[a-z][0-9a-z]*$")
    is_comment = pc.or_(
        fields.first("title").is_null(), fields.first("comment_id", "parent_id").is_valid()
    )
    kinds = pc.if_else(is_comment, literal("t1_"), literal("t3_"))
    return join("reddit:", pc.coalesce(only(written, "^t[13]_"), join(kinds, written)))


REDDIT = Source(
    name="reddit",
    recognises=_recognises,
    envelopes=("data", "children"),
    text=("selftext", "body", "text", "content"),  # PRAW leaves the names to its user.
    title=("title",),
    id=("comment_id", "id"),
    user=("author",),
    time=("created_utc",),
    read_text=side_by_side,
    identify=_identify,
    not_own={"author": "^AutoModerator$|-ModTeam$"},
    quotations=quotations.in_markdown,
)
