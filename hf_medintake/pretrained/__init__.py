"""The bundled checkpoints, each an ordinary Hugging Face folder."""

from pathlib import Path

from ..errors import MedIntakeError

TASKS = ("intake", "drug_mention", "adr")


def pretrained_path(task: str = "intake") -> str:
    """The folder of a bundled model, for any `from_pretrained` or `pipeline`."""
    if task not in TASKS:
        raise MedIntakeError(f"the bundled models are {', '.join(TASKS)}; there is no {task!r}")
    return str(Path(__file__).with_name(task))
