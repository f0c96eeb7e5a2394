"""The bundled checkpoints, each an ordinary Hugging Face folder."""

import json
from pathlib import Path

from ..errors import MedIntakeError

TASKS = ("intake", "drug_use", "drug_mention", "adr")


def pretrained_path(task: str = "intake") -> str:
    """The folder of a bundled model, for any `from_pretrained` or `pipeline`."""
    if task not in TASKS:
        raise MedIntakeError(f"the bundled models are {', '.join(TASKS)}; there is no {task!r}")
    return str(Path(__file__).with_name(task))


def replace_code_with_import(folder: Path) -> None:
    """Make a saved checkpoint fit to commit: its copies of `model/` give way to two imports.

    transformers runs the config's file and the tokenizer's; for the rest, it prefers the package.
    """
    config, tokenizer = (
        json.loads((folder / name).read_bytes())["auto_map"]
        for name in ("config.json", "tokenizer_config.json")
    )
    for copy in folder.glob("*.py"):
        copy.unlink()
    for reference in filter(None, (config["AutoConfig"], *tokenizer["AutoTokenizer"])):
        module, name = reference.split(".")
        (folder / f"{module}.py").write_text(
            '"""For `trust_remote_code=True` in a checkout. A wheel has the real code here."""\n\n'
            f"from hf_medintake.model import {name}  # noqa: F401\n"
        )


def teacher_path(task: str = "intake") -> str:
    """The folder of the PEFT adapter that taught the `intake` or the `drug_use` model."""
    return f"{pretrained_path(task)}_teacher"
