"""Where a run keeps unfinished work, and how a finished model reaches its folder."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from ..data import atomic_folder
from ..data.digests import digest
from ..errors import MedIntakeError
from .processes import processes


def write_folder(folder: Path, write: Callable[[Path], None]) -> None:
    """Have the main process fill `folder`, which appears whole or not at all."""
    if processes().is_main_process:
        with atomic_folder(folder) as partial:
            write(partial)
    processes().wait_for_everyone()


class Workspace:
    """`OUTPUT.work`, beside the output folder, which is touched only once the model is finished."""

    def __init__(self, output: Path, *, overwrite: bool) -> None:
        self.output = output.resolve()
        self.folder = self.output.with_name(f"{self.output.name}.work")
        if self.output.exists() and not self.output.is_dir():
            raise MedIntakeError(f"{output} is a file; the output must be a folder")
        if self.output.exists() and any(self.output.iterdir()):
            if not (self.output / "modeling_medintake.py").exists():
                raise MedIntakeError(f"{output} holds other files; choose a new or empty folder")
            if not overwrite:
                raise MedIntakeError(
                    f"{output} holds a finished model; `overwrite=True` replaces it"
                )

    def stage(self, name: str, *inputs: object) -> Path:
        return self.folder / f"{name}-{digest(*inputs)}"

    def finish(self, write: Callable[[Path], None], *, discard: Iterable[Path]) -> None:
        """Move what `write` makes to the output folder, then delete the stages in `discard`."""
        processes().wait_for_everyone()
        if processes().is_main_process:
            finished = self.folder / "finished"
            shutil.rmtree(finished, ignore_errors=True)
            finished.mkdir(parents=True)
            write(finished)
            if self.output.exists():  # File by file, so that the user's own files there stay.
                for file in sorted(finished.iterdir(), key=lambda f: f.name == "config.json"):
                    shutil.move(file, self.output / file.name)
            else:
                finished.rename(self.output)
            for stage in (finished, *discard):
                shutil.rmtree(stage, ignore_errors=True)
            if not any(self.folder.iterdir()):
                self.folder.rmdir()
        processes().wait_for_everyone()
