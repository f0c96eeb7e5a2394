"""Rebuild the bundled table of drug names. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from pathlib import Path

from bundled.name_table import name_table

from hf_medintake.data import atomic_file
from hf_medintake.drugs.names import TABLE


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    rows = [("name", "drug", "kind", "source"), *name_table(parser.parse_args().corpora)]
    with atomic_file(TABLE) as file:
        file.write("".join("\t".join(row) + "\n" for row in rows).encode())


if __name__ == "__main__":
    main()
