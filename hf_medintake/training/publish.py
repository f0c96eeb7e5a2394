"""Uploading a checkpoint to the Hub: the model, tokenizer, code and card, and nothing else."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from httpx2 import TransportError
from huggingface_hub import HfApi
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..errors import MedIntakeError
from ..runtime.checkpoint import Checkpoint
from .card import write_card


def push(folder: Path, repo_id: str, *, public: bool = False) -> str:
    """Upload the checkpoint in `folder` as one commit, and return the repository's address."""
    labels = Checkpoint.read(folder).labels
    # Saving afresh into an empty folder leaves behind whatever else lies beside the checkpoint.
    with TemporaryDirectory() as temporary:
        upload = Path(temporary)
        for auto_class in (AutoTokenizer, AutoModelForSequenceClassification):
            auto_class.from_pretrained(folder, trust_remote_code=False).save_pretrained(upload)
        if (folder / "README.md").exists():
            shutil.copyfile(folder / "README.md", upload / "README.md")
        else:
            write_card(upload, {"labels": labels, "validation": _trainer_scores(folder)})

        try:
            return _upload(upload, repo_id, public=public)
        except TransportError as error:
            raise MedIntakeError(f"the Hub cannot be reached: {error}") from error


def _upload(folder: Path, repo_id: str, *, public: bool) -> str:
    hub = HfApi()
    repository = hub.create_repo(repo_id, private=not public, exist_ok=True)
    is_private = hub.model_info(repository.repo_id).private
    if not public and not is_private:
        raise MedIntakeError(f"{repo_id} exists and is public; `public=True` uploads all the same")
    if public and is_private:  # Opening it would publish its earlier commits too.
        raise MedIntakeError(
            f"{repo_id} exists and is private, so nothing was uploaded; make it public in its "
            "settings on the Hub, or leave out `public=True`"
        )
    hub.upload_folder(repo_id=repository.repo_id, folder_path=folder)
    return str(repository)


def _trainer_scores(folder: Path) -> dict[str, float]:
    """What a plain Trainer logged for these weights, if it saved its state here."""
    path = folder / "trainer_state.json"
    if not path.exists():
        return {}
    state = json.loads(path.read_bytes())
    is_checkpoint = folder.resolve().name.startswith("checkpoint-")
    if not is_checkpoint and state.get("best_global_step") not in (None, state["global_step"]):
        return {}  # The state does not say whether the best or the last weights were saved.
    return {
        name.removeprefix("eval_"): value
        for entry in state["log_history"]
        if entry["step"] == state["global_step"]
        for name, value in entry.items()
    }
