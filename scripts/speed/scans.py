"""The scan, on lists of posts in memory."""

import json
import os
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

import hf_medintake

from . import peers, time_scan
from .bench import Bench
from .timing import HEADER, Rows, posts_per_second, rates


def against_peers(bench: Bench) -> Rows:
    yield HEADER
    load, model2vec = time_scan.fresh_scan, partial(bench.peer, "model2vec")
    for what, posts in {"timelines": bench.timelines, "100 posts": bench.timelines[:100]}.items():
        ours, theirs = posts_per_second([load, model2vec], posts, 7)
        yield rates(f"scan, {what}", ours, "model2vec", theirs)
    (ours,) = posts_per_second([load], bench.drug_tweets, 5)
    (theirs,) = posts_per_second([partial(bench.peer, peers.MINILM)], bench.drug_tweets, 1)
    yield rates("scan, tweets that all name a drug", ours, peers.MINILM, theirs)


def against_released(bench: Bench) -> Rows:
    yield HEADER
    if bench.released is None:
        return

    def rate(checkout: Path) -> float:
        printed = subprocess.check_output(
            [sys.executable, "-P", time_scan.__file__],
            input=json.dumps(bench.forum_posts).encode(),
            env=os.environ | {"PYTHONPATH": str(checkout)},
        )
        return len(bench.forum_posts) / statistics.median(json.loads(printed))

    ours, theirs = rate(Path(hf_medintake.__file__).parents[1]), rate(bench.released)
    yield rates(f"scan, {len(bench.forum_posts):,} forum posts", ours, "the release", theirs)
