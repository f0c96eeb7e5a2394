"""Write a model as ONNX, with its tokenizer, for use outside this package."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..runtime.checkpoint import locate
from . import options
from .terminal import quieten_transformers


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder")
    options.add_model(parser)


def run(arguments: Namespace) -> None:
    from ..runtime.export import export_folder

    quieten_transformers()
    export_folder(locate(arguments.model), arguments.output)
    print(f"Saved model.onnx, tokenizer.json and config.json to {arguments.output}")
