from dataclasses import replace

import pyarrow as pa
import torch
from safetensors.torch import load_file

from hf_medintake.data import LABELS
from hf_medintake.training.recipe import PAPER, fit
from hf_medintake.training.run import encode


def test_the_average_is_saved_and_training_is_undisturbed(build_model, tokenizer, rows, tmp_path):
    table = pa.Table.from_pylist([{"text": t, "label": LABELS.index(name)} for t, name in rows])
    data = {"train": encode(tokenizer, table), "validation": encode(tokenizer, table)}
    recipe = replace(PAPER, epochs=3, batch_size=9, patience=None)
    plain, averaged = build_model(), build_model()
    fit(plain, tokenizer, **data, recipe=replace(recipe, averaged_steps=None), checkpoints=tmp_path)
    trainer = fit(averaged, tokenizer, **data, recipe=recipe, checkpoints=tmp_path / "averaged")

    waiting = trainer.optimizer.state[averaged.classifier.weight]["waiting"]
    torch.testing.assert_close(waiting, plain.classifier.weight)
    saved = load_file(tmp_path / "averaged" / "checkpoint-30" / "model.safetensors")
    assert saved["classifier.weight"].equal(averaged.classifier.weight)
    assert not torch.allclose(saved["classifier.weight"], waiting)
