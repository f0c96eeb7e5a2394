"""Which rows of a scan are the same post. docs/report.md has the rules as a table."""

import numpy as np

from ...data.sources.times import NO_TIME
from .groups import Groups
from .scan_reader import NO_ID, NOBODY
from .times import SECONDS_IN_A_DAY


def without_copies(rows: np.ndarray) -> np.ndarray:
    """One row for each post and drug, from the copy with the most text, with `post` filled in."""
    # A post may have another passage for each drug, so its text does not tie its rows together.
    runs = _runs(rows)
    copies = _linked(*_signs_of_a_copy(rows, runs))
    posts = _linked(copies.of_row, runs.of_row)

    longest_first = np.argsort(-rows["length"], kind="stable")
    pairs = Groups(copies.of_row[longest_first], rows["drug"][longest_first])
    chosen = np.sort(longest_first[pairs.first])
    kept = rows[chosen]
    kept["post"] = posts.of_row[chosen]
    for name, missing in (("user", NOBODY), ("time", NO_TIME)):
        from_any_copy = copies.max(rows[name])[copies.of_row[chosen]]
        kept[name] = np.where(kept[name] == missing, from_any_copy, kept[name])
    return kept


def _signs_of_a_copy(rows: np.ndarray, runs: Groups) -> list[np.ndarray]:
    """Three keys. Rows that share any one of them are copies."""
    id, user, time, is_tweet_id = (rows[name] for name in ("id", "user", "time", "is_tweet_id"))
    has_id = id != NO_ID
    # An author and a time of day say more than an id does, which may only number a file's rows.
    has_moment = (user != NOBODY) & (time != NO_TIME) & (time % SECONDS_IN_A_DAY != 0)
    origin = Groups(user, time, np.where(has_moment, NO_ID, id)).of_row

    # Different posts can share a passage. With little else to go on, their others must agree too.
    is_identified = has_id | has_moment
    other_passages = (runs.min(rows["wording"]) + runs.max(rows["wording"]))[runs.of_row]
    context = [np.where(is_identified, 0, key) for key in (other_passages, rows["start"])]
    openings = Groups(origin, rows["opening"], *context)
    was_cut = openings.max(rows["is_cut_short"] & is_identified)[openings.of_row]
    wordings = Groups(openings.of_row, np.where(was_cut, 0, rows["wording"]))
    # Two tweet ids are two tweets, however alike. A copy that has none joins one of them.
    tweet = np.where(is_tweet_id, Groups(id).of_row, -1)
    likely_tweet = np.where(is_tweet_id, tweet, wordings.max(tweet)[wordings.of_row])

    alone = -1 - np.arange(len(rows))
    return [
        np.where(is_tweet_id, tweet, alone),
        np.where(has_id & has_moment, Groups(origin, id).of_row, alone),
        Groups(wordings.of_row, likely_tweet).of_row,
    ]


def _runs(rows: np.ndarray) -> Groups:
    """Neighbouring rows from one post. `row` alone would not do: it starts afresh in every scan."""
    origin, drug = rows[["row", "id", "user", "time"]], rows["drug"]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (origin[1:] != origin[:-1]) | (drug[1:] == drug[:-1])
    return Groups(is_new.cumsum())


def _linked(*keys: np.ndarray) -> Groups:
    """Rows that share a key, directly or by way of other rows."""
    links = [Groups(key) for key in keys]
    leader = np.arange(len(keys[0]))
    while True:
        before = leader
        for link in links:
            leader = link.min(leader)[link.of_row]
        leader = leader[leader]
        if np.array_equal(leader, before):
            return Groups(leader)
