"""Makes each bundled checkpoint in the wheel a whole Hugging Face folder, with code and card.

The repository holds each of those files once, and no symbolic links, which Windows does not clone.
"""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def code_of(checkpoint: Path, model: Path) -> set[Path]:
    """The files that the checkpoint's classes are in, and those that they import."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    waiting = [reference.partition(".")[0] for reference in config["auto_map"].values()]
    files = set()
    while waiting:
        if (file := model / f"{waiting.pop()}.py") not in files:
            files.add(file)
            waiting += re.findall(r"(?m)^from \.(\w+) import", file.read_text("utf-8"))
    return files


def additions(root: Path) -> Iterator[tuple[Path, Path]]:
    """Each file to add, and its place in the wheel."""
    pretrained = Path("hf_medintake", "pretrained")
    yield root / "model_card.md", pretrained / "intake" / "README.md"
    for importer in (root / pretrained).glob("*/configuration_*.py"):
        for file in code_of(importer.parent, root / "hf_medintake" / "model"):
            yield file, pretrained / importer.parent.name / file.name


class CompleteCheckpoints(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A file can be included only once, so each place gets a copy of its own.
        self.copies = Path(mkdtemp())
        if version != "editable":
            for number, (file, place) in enumerate(additions(Path(self.root))):
                copy = shutil.copy(file, self.copies / str(number))
                build_data["force_include"][str(copy)] = place.as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.copies)
