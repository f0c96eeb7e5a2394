"""Scan tables with known labels. Every post is model-written."""

import pyarrow as pa

from hf_medintake.data import LABELS, write_table

_TYPES = {"row": pa.int64(), "start": pa.int64(), "end": pa.int64(), "retweet": pa.bool_()}


def post(drug="ibuprofen", label="intake", reaction=False, **columns):
    """One row. Unless it is given a `text`, it is a post of its own."""
    chances = {f"p_{name}": 0.9 if name == label else 0.05 for name in LABELS}
    known = {"mention": drug, "drug": drug, "start": 0, "end": len(drug), "retweet": False}
    return known | {"label": label, **chances, "p_adr": 0.8 if reaction else 0.1} | columns


def scan_of(*posts):
    rows = [{"row": n, "text": f"took {n} {p['drug']}"} | p for n, p in enumerate(posts)]
    names = dict.fromkeys(name for row in rows or [post(row=0, text="")] for name in row)
    types = [pa.float32() if n.startswith("p_") else _TYPES.get(n, pa.string()) for n in names]
    return pa.Table.from_pylist(rows, pa.schema(zip(names, types, strict=True)))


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
