"""Fine-tune the bundled model with a plain Trainer: train_with_trainer.py CORPUS OUTPUT"""

import sys

import evaluate
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
)

from hf_medintake import load_smm4h, metric_path, pretrained_path


def main(corpus: str, output: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(pretrained_path())
    data = load_smm4h(corpus).map(lambda rows: tokenizer(rows["text"]), batched=True)
    metric = evaluate.load(metric_path())
    trainer = Trainer(
        AutoModelForSequenceClassification.from_pretrained(pretrained_path()),
        TrainingArguments(output, per_device_train_batch_size=32, eval_strategy="epoch"),
        train_dataset=data["train"],
        eval_dataset=data["validation"],
        processing_class=tokenizer,
        compute_metrics=lambda result: metric.compute(
            predictions=result.predictions.argmax(axis=-1), references=result.label_ids
        ),
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main(*sys.argv[1:])
