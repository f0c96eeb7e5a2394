"""Rebuild the bundled table of reaction terms. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake.training.bundled.terms.build import build


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("hpo", type=Path, help="the Human Phenotype Ontology's hp.obo")
    parser.add_argument("symp", type=Path, help="the Symptom Ontology's symp.obo")
    arguments = parser.parse_args()
    build([arguments.hpo, arguments.symp])


if __name__ == "__main__":
    main()
