"""Rebuilding a bundled model from the corpora. Each stage resumes."""

import shutil
from pathlib import Path

from ...data.digests import digest
from ...pretrained import pretrained_path, replace_code_with_import, teacher_path
from ..dependencies import code_identity, content_identity
from .binary_models import build_binary_model
from .corpora import LABEL_FOLDER
from .drug_use_model import build_drug_use_model
from .drug_use_teacher import train_drug_use_teacher
from .intake_model import build_intake_model
from .intake_teacher import train_intake_teacher

MODELS = ("intake", "drug_use", "drug_use_without_glp1", "drug_mention", "adr")
_TRAIN_TEACHER = {"intake": train_intake_teacher, "drug_use": train_drug_use_teacher}


def rebuild(
    model: str, corpora: Path, work: Path, *, start: Path | None, retrain_teacher: bool
) -> list[Path]:
    """The finished folders: the model's, and its teacher's if that was retrained."""
    # Work that was done with other code, labels or corpora is not reused.
    inputs = content_identity(corpora, LABEL_FOLDER, *([start] if start else []))
    stages = work / digest(code_identity(__name__), inputs, retrain_teacher)
    stages.mkdir(parents=True, exist_ok=True)
    folder, finished = stages / model, []
    if model in _TRAIN_TEACHER:
        teacher = Path(teacher_path(model))
        if retrain_teacher:
            finished.append(teacher := stages / teacher.name)
            if not teacher.exists():
                _TRAIN_TEACHER[model](corpora, teacher)

    if folder.exists():
        pass
    elif model == "intake":
        build_intake_model(corpora, teacher, folder, start)
    elif model == "drug_use":
        build_drug_use_model(corpora, teacher, folder, start or Path(pretrained_path()))
    elif model == "drug_use_without_glp1":
        build_drug_use_model(corpora, None, folder, start or Path(pretrained_path()))
    else:
        build_binary_model(model, corpora, stages)
    return [folder, *finished]


def ship(folder: Path) -> None:
    """Put a finished folder in the package, beside the card that is there."""
    bundled = Path(pretrained_path()).with_name(folder.name)
    shutil.copytree(folder, bundled, dirs_exist_ok=True)
    if (bundled / "config.json").exists():
        replace_code_with_import(bundled)
