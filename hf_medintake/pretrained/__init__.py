"""The bundled checkpoints, each an ordinary Hugging Face folder."""

from pathlib import Path


def pretrained_path() -> str:
    """The folder of the bundled intake model, for any `from_pretrained` or `pipeline`."""
    return str(Path(__file__).with_name("intake"))
