"""Upload a model to the Hugging Face Hub."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .terminal import quieten_transformers


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a checkpoint folder")
    parser.add_argument("repo", metavar="REPO", help="owner/name")
    parser.add_argument("--public", action="store_true", help="default: a private repository")


def run(arguments: Namespace) -> None:
    from ..training.publish import push

    quieten_transformers()
    print(f"Uploaded to {push(arguments.folder, arguments.repo, public=arguments.public)}")
