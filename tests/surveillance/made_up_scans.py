"""Scan tables with known answers. Every post is model-written."""

import random
from datetime import UTC, datetime, timedelta

import pyarrow as pa

from hf_medintake.data import LABELS, write_table
from hf_medintake.data.sources.identity import user_key

_TYPES = {
    **dict.fromkeys(["row", "start", "end", "text_start"], pa.int64()),
    **dict.fromkeys(["reactions", "reaction_mentions", "reasons"], pa.list_(pa.string())),
    **dict.fromkeys(["reaction_starts", "reaction_ends"], pa.list_(pa.int64())),
    "retweet": pa.bool_(),
}
_STATUS_OF = {"intake": "taking", "possible_intake": "taking", "non_intake": "general"}
DRUGS = ("sertraline", "fluoxetine", "bupropion", "semaglutide", "metformin", "ibuprofen")
REACTIONS = ("nausea", "insomnia", "headache", "rash", "dizziness", "fatigue")


def post(drug="ibuprofen", label="intake", reaction=False, **columns):
    """One row. Unless it is given a `post`, it is a post of its own."""
    status = columns.get("status", _STATUS_OF.get(label, "general"))
    reactions = columns.get("reactions", ["nausea"] if reaction else [])
    return {
        **{"user": None, "user_key": user_key(columns.get("user")), "mention": drug, "drug": drug},
        **{"brand": None, "start": 0, "end": len(drug), "retweet": False, "status": status},
        "p_used": 0.9 if status in ("taking", "stopped") else 0.1,
        "label": label,
        **{f"p_{name}": 0.9 if name == label else 0.05 for name in LABELS},
        "p_adr": 0.8 if reactions else 0.1,
        **{"reactions": reactions, "reaction_mentions": reactions, "reasons": []},
    } | columns


def says(user, status, drug, day=None, **columns):
    """`day` counts from 1 January 2024."""
    time = None if day is None else datetime(2024, 1, 1, 12, tzinfo=UTC) + timedelta(day)
    label = "possible_intake" if status in ("taking", "stopped") else "non_intake"
    known = {"status": status, "user": user, "time": time and f"{time:%Y-%m-%dT%H:%M:%SZ}"}
    return post(drug, **{"label": label} | known | columns)


def scan_of(*posts):
    rows = []
    for n, given in enumerate(posts):
        text = f"{given['drug']} on day {n}: {', '.join(given['reaction_mentions']) or 'fine'}"
        rows.append({"row": n, "post": f"p{n:020x}", "text": text} | given)
    names = dict.fromkeys(name for row in rows or [post(row=0, post="", text="")] for name in row)
    types = [pa.float32() if n.startswith("p_") else _TYPES.get(n, pa.string()) for n in names]
    return pa.Table.from_pylist(rows, pa.schema(zip(names, types, strict=True)))


def simulated_scan(people, seed=0):
    """Each person takes a drug, and some stop it and take another. Semaglutide causes nausea."""
    chance, posts = random.Random(seed), []
    for number in range(people):
        user, day, drug = f"person_{number}", chance.randrange(300), chance.choice(DRUGS)
        for _ in range(chance.choice([1, 1, 2, 5])):
            day += chance.randrange(1, 60)
            status = chance.choice(["taking"] * 4 + ["stopped", "planned", "general"])
            odds = {r: 0.4 if (drug, r) == ("semaglutide", "nausea") else 0.03 for r in REACTIONS}
            had = [r for r in REACTIONS if chance.random() < odds[r] and status[0] in "ts"]
            label = {"label": "intake"} if status == "taking" and chance.random() < 0.5 else {}
            brand = {"semaglutide": "Ozempic", "sertraline": "Zoloft"}.get(drug)
            posts.append(says(user, status, drug, day, reactions=had, brand=brand, **label))
            drug = chance.choice(DRUGS) if status == "stopped" else drug
    return scan_of(*posts)


def save(path, table):
    with write_table(path, inputs=[]) as writer:
        writer.write(table)
    return path


def cells(table, *names):
    return [tuple(row.values()) for row in table.select(names).to_pylist()]


CLINIC = scan_of(
    post(id="901", user="ada_quill", time="2024-01-05T08:00:00Z"),
    post(id="902", user="ada_quill", time="2024-03-31T23:30:00-02:00", reaction=True),
    post(id="903", user="ada_quill", time="2024-12-20T08:00:00Z", label="possible_intake"),
    post(id="904", user="007", time=None, text="=1+1 ibuprofen for me, @cy_thorn"),
    post(id="905", user="=bo_marsh", time="1707566400", label="non_intake", reaction=True),
    post("sertraline", id="906", user="007", time="Sat Feb 10 12:00:00 +0000 2024"),
    post("sertraline", "possible_intake", True, id="907", user="007", time="2024-02-12"),
    post("sertraline", id="908", user=None, time="2024-02-13"),
    post("zolpidem", "non_intake", id="909", user="di_vale", time="2020-01-01", retweet=True),
)
