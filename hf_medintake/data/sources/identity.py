"""Which rows are copies of one post. docs/sources.md has the rules as a table.

Keys start with a letter, so that no spreadsheet takes one for a number.
"""

import re
from hashlib import blake2b

import pyarrow as pa

from .fields import join, only, without

POST_KEY = r"^p[0-9a-f]{20}(-\d+)?$"
_TIME_OF_DAY = re.compile(r"(?<![\d:+-])(?!0?0:00(?!:(?!00)))\d\d?:\d\d")


def tweet_identity(ids: pa.Array) -> pa.Array:
    """A short id may only number a file's rows, and a spreadsheet keeps 15 digits of a long one."""
    return join("twitter:", without(only(ids, r"^\d{15,}$"), r"^\d{15}0+$"))


def post_key(
    known: str | None, id: str | None, user: str | None, time: str | None, text: str, row: int
) -> str:
    """`known` is the post's name on its platform. With no evidence, a post is just its row."""
    if known is not None:
        return "p" + _digest(known)
    if user is not None and _TIME_OF_DAY.search(time or ""):
        return "p" + _digest(user, time, text)
    key = "p" + _digest(id, user, time, text)
    return key if id is not None else f"{key}-{row}"


def moved(key: str, row: int) -> str:
    """The key of the same post, when the rows are numbered otherwise."""
    digest, has_row, _ = key.partition("-")
    return f"{digest}-{row}" if has_row else key


def user_key(user: str | None) -> str | None:
    return user and "u" + _digest(user)[:16]


def _digest(*parts: str | None) -> str:
    return blake2b("\0".join(part or "" for part in parts).encode(), digest_size=10).hexdigest()
