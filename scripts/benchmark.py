"""Measure every interface beside its peers. Needs the `benchmark` extra.

Each section's result is kept in WORK, so a stopped run goes on where it was. A result is measured
again once the package, the benchmark or an option has changed.
"""

import hashlib
import json
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from speed import commands, models, scans
from speed.bench import Bench

import hf_medintake
from hf_medintake.cli.terminal import print_table, quieten_transformers
from hf_medintake.data import atomic_file

SECTIONS = {
    "systems": models.systems,
    "cores": models.cores,
    "agreement": models.agreement,
    "scan": scans.against_peers,
    "released": scans.against_released,
    "accurate": models.accurate,
    "formats": commands.formats,
    "study": commands.study,
    "files": commands.files,
    "transformers": models.transformers,
}


def fingerprint(arguments: Namespace) -> str:
    options = arguments.corpora, arguments.released, arguments.untuned, arguments.millions
    digest = hashlib.sha256(repr(options).encode())
    for folder in (Path(hf_medintake.__file__).parent, Path(__file__).with_name("speed")):
        for file in sorted(folder.rglob("*")):
            if file.is_file() and file.suffix not in (".pyc", ".md"):
                digest.update(file.read_bytes())
    return digest.hexdigest()


def parse() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of corpora; see docs/speed.md")
    parser.add_argument("work", type=Path, help="a folder for the peers and the results")
    parser.add_argument("--released", type=Path, help="a checkout of the release to set against")
    parser.add_argument(
        "--untuned", action="store_true", help="time the Transformers untuned, and give them no F1"
    )
    parser.add_argument("--prepare", action="store_true", help="only make the peers")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10], help="file sizes")
    return parser.parse_args()


def main() -> None:
    arguments = parse()
    quieten_transformers()
    bench = Bench(
        arguments.corpora, arguments.work, arguments.released, arguments.untuned, arguments.millions
    )
    if arguments.prepare:
        for name in models.PEERS:
            bench.peer(name)
        return
    current = fingerprint(arguments)
    for name in arguments.only:
        path = arguments.work / f"{name}.json"
        result = json.loads(path.read_bytes()) if path.exists() else {}
        if result.get("fingerprint") != current:
            start, rows = time.perf_counter(), list(SECTIONS[name](bench))
            result = {"fingerprint": current, "seconds": time.perf_counter() - start, "rows": rows}
            with atomic_file(path) as file:
                file.write(json.dumps(result, indent=2).encode())
        print(f"\n{name} ({result['seconds']:.0f} s)")
        print_table(result["rows"])


if __name__ == "__main__":
    main()
