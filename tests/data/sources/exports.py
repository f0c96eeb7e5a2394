"""The same three model-written posts, as each tool would export them.

Ann says OWN. Bob passes Ann's words on. Cy says REPLY. All ids are made up.
"""

OWN, REPLY = "meds today:\nadvil & zoloft", "me too, took a xanax"
TIME = "2024-01-15T10:30:00Z"

A, B, C = (str(1746842000000000101 + n) for n in range(3))
_V1_TIME, _V2_TIME = "Mon Jan 15 10:30:00 +0000 2024", "2024-01-15T10:30:00.000Z"
_POSTS = [(A, "11", OWN), (B, "12", OWN), (C, "13", REPLY)]


def _each(make, *extras):
    return [make(*post) | extra for post, extra in zip(_POSTS, extras, strict=True)]


def _v1(id, user, text):
    return {"id_str": id, "created_at": _V1_TIME, "full_text": text, "user": {"id_str": user}}


def _v2(id, user, text):
    return {"id": id, "author_id": user, "created_at": _V2_TIME, "text": text}


def _bluesky(id, user, text):
    record = {"text": text, "createdAt": _V2_TIME}
    return {
        "uri": f"at://did:plc:{user}/app.bsky.feed.post/{id}",
        "author": {"did": f"did:plc:{user}"},
        "record": record,
    }


def _mastodon(id, user, text):
    html = "<p>{}</p>".format(text.replace("&", "&amp;").replace("\n", "<br />"))
    status = {"id": id, "created_at": _V2_TIME, "spoiler_text": "", "content": html}
    return status | {"reblog": None, "account": {"id": user, "acct": "x"}}


_RETWEETED = [{"type": "retweeted", "id": A}]
_PARENT = [{"type": "replied_to", "id": B, "text": "retweeted", "referenced_tweets": _RETWEETED}]
_REPOST = {"by": {"did": "did:plc:12"}, "indexedAt": _V2_TIME}
_TWINT_TIME = {"date": "2024-01-15", "time": "05:30:00", "timezone": "-0400"}  # Scraped in summer

RECORDS = {
    "twitter-v1": _each(
        _v1, {}, {"full_text": "RT @ann: meds…", "retweeted_status": _v1(A, "11", OWN)}, {}
    ),
    "twitter-v2": _each(
        _v2,
        {"text": "meds…", "note_tweet": {"text": OWN}},
        {"referenced_tweets": _RETWEETED},
        {"referenced_tweets": _PARENT},
    ),
    "twarc-csv": _each(
        lambda id, user, text: _v2(id, user, text.replace("\n", r"\n")),
        *({"referenced_tweets.retweeted.id": id} for id in (None, A, None)),
    ),
    "twitter-archive": _each(
        lambda id, user, text: {"id_str": id, "created_at": _V1_TIME, "full_text": text},
        *({}, {"full_text": f"RT @ann: {OWN}"}, {}),
    ),
    "hydrator": _each(
        lambda id, user, text: {"id": id, "user_id": user, "created_at": _V1_TIME, "text": text},
        *({"retweet_id": id} for id in (None, A, None)),
    ),
    "twint": _each(
        lambda id, user, text: (
            _TWINT_TIME
            | {
                "id": int(id),
                "created_at": "2024-01-15 05:30:00 EST",
                "user_id": int(user),
                "username": "x",
                "tweet": text,
            }
        ),
        *({"retweet": mark} for mark in (False, True, False)),
    ),
    "snscrape": _each(
        lambda id, user, text: {
            "id": int(id),
            "date": "2024-01-15T10:30:00+00:00",
            "rawContent": text,
            "renderedContent": "",
            "user": {"id": int(user)},
        },
        *({"retweetedTweet": tweet} for tweet in (None, {"id": int(A)}, None)),
    ),
    "rtweet": _each(
        lambda id, user, text: {
            "user_id": f"x{user}",
            "status_id": f"x{id}",
            "created_at": "2024-01-15 10:30:00",
            "text": text,
        },
        *({"is_retweet": mark} for mark in ("FALSE", "TRUE", "FALSE")),
    ),
    "reddit": _each(
        lambda id, user, text: {
            "id": f"a{user}",
            "author": user,
            "subreddit": "x",
            "created_utc": 1705314600.0,
            "body": text,
        },
        *({}, {"body": f"&gt; {OWN}"}, {}),
    ),
    "bluesky": _each(
        lambda *post: {"post": _bluesky(*post)},
        {},
        {"post": _bluesky(*_POSTS[0]), "reason": _REPOST},
        {},
    ),
    "mastodon": _each(_mastodon, {}, {"content": "", "reblog": _mastodon(*_POSTS[0])}, {}),
    "table": _each(
        lambda id, user, text: {"tweet_id": id, "handle": user, "posted_at": TIME, "message": text},
        *({"retweeted_status_id": id} for id in (None, int(A), None)),
    ),
}

PAGES = {
    "twitter-v1": [{"statuses": RECORDS["twitter-v1"], "search_metadata": {"count": 3}}],
    "twitter-v2": [
        {"errors": [{"title": "Not Found Error"}], "__twarc": {"version": "2"}},
        {"data": RECORDS["twitter-v2"], "meta": {"result_count": 3}},
    ],
    "twitter-archive": [{"tweet": tweet} for tweet in RECORDS["twitter-archive"]],
    "reddit": [
        {
            "kind": "Listing",
            "data": {"children": [{"kind": "t1", "data": post} for post in RECORDS["reddit"]]},
        }
    ],
    "bluesky": [{"feed": RECORDS["bluesky"], "cursor": "x"}, {"feed": []}],
}
