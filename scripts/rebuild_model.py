"""Rebuild a bundled model from the corpora. Needs the `rebuild` extra. Each stage resumes."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake.cli.terminal import quieten_transformers
from hf_medintake.training.bundled.rebuild import MODELS, rebuild, ship


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the stages")
    parser.add_argument("--start", type=Path, help="an intake model to start from")
    parser.add_argument("--retrain-teacher", action="store_true", help="default: the bundled one")
    parser.add_argument("--ship", action="store_true", help="copy the result into the package")
    arguments = vars(parser.parse_args())
    ships = arguments.pop("ship")
    quieten_transformers()
    for folder in rebuild(**arguments):
        if ships:
            ship(folder)
        print(folder)


if __name__ == "__main__":
    main()
