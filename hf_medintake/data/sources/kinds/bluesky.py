"""Bluesky: feeds, searches, an account's `listRecords`, and Jetstream's events.

A feed gives a repost as the original and who reposted it. The row is the reposter's.
"""

import pyarrow as pa
import pyarrow.compute as pc

from ..fields import Fields, join, only
from ..source import Source

_RECORDS = ("post.record", "record", "value", "commit.record")


def _identify(fields: Fields) -> pa.Array:
    parts = map(fields.first, ("did", "commit.collection", "commit.rkey"))
    uris = pc.coalesce(
        only(fields.first("post.uri", "uri"), "^at://"), join("at:/", *parts, between="/")
    )
    return pc.coalesce(join(fields.first("reason.by.did"), uris, between=" reposts "), uris)


def _recognises(fields: Fields) -> bool:
    is_view = fields.has("uri") and fields.has("record", "value")
    return is_view or fields.has("time_us") or bool(fields.find("post.uri"))


BLUESKY = Source(
    name="bluesky",
    recognises=_recognises,
    envelopes=("feed", "posts", "records"),
    text=tuple(f"{record}.text" for record in _RECORDS),
    id=("post.uri", "uri", "commit.rkey"),
    user=("reason.by.did", "post.author.did", "author.did", "did"),
    time=("reason.indexedAt", *(f"{record}.createdAt" for record in _RECORDS)),
    identify=_identify,
    not_own={"reason.by.did": "^did:"},
)
