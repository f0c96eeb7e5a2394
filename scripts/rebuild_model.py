"""Rebuild the bundled model from the corpora. Needs the `rebuild` extra. Each stage resumes."""

from argparse import ArgumentParser
from pathlib import Path

from bundled.drugs import Drugs
from bundled.lessons import Lessons, ordinary_posts
from bundled.transfer import transfer_posts
from bundled.vocabulary import bundled_tokenizer
from transformers import set_seed

from hf_medintake import MedIntakeForSequenceClassification
from hf_medintake.cli.terminal import quieten_transformers
from hf_medintake.data import LABELS, read_labelled
from hf_medintake.data.seen import save_seen
from hf_medintake.training.labelling import Labeller
from hf_medintake.training.recipe import Recipe
from hf_medintake.training.splits import Split, fingerprints_of
from hf_medintake.training.student import lessons_from, teach
from hf_medintake.training.teacher import tidy, tune_teacher
from hf_medintake.training.vectors import set_word_vectors, word_vectors
from hf_medintake.training.workspace import write_folder

TEACHER = "FacebookAI/roberta-large"
VECTORS = "FacebookAI/roberta-base"
SIZES = {
    "word_embedding_size": 96,
    "char_embedding_size": 16,
    "char_filter_widths": (2, 3, 4),
    "char_filter_counts": (16, 32, 48),
    "projection_size": 64,
    "hidden_size": 128,
    "attention_size": 32,
    "dropout": 0.1,
}
RECIPE = Recipe(epochs=16, batch_size=128, learning_rate=8e-3, weight_decay=0.05, warmup=0.03)


def rebuild(corpora: Path, work: Path, output: Path) -> None:
    corpus = read_labelled(corpora / "intake").splits
    split = Split(corpus["train"], corpus["validation"])
    written, labels = (split.train[column].to_pylist() for column in ("text", "label"))
    gold, drugs = [tidy(text) for text in written], Drugs(corpora)

    tune_teacher(TEACHER, work / "teacher", split, labels=LABELS)
    labeller = Labeller(str(work / "teacher"), work / "labels", labels=LABELS, sample=gold)
    lessons = Lessons(
        lessons_from(labeller.label(gold), labels),
        lessons_from(labeller.label(transfer_posts(corpora, drugs, gold, labels))),
        ordinary_posts(corpora, drugs),
        drugs,
    )

    tokenizer = bundled_tokenizer(corpora, drugs, written, split.train["user"].to_pylist())
    vectors = word_vectors(VECTORS, tokenizer.words, size=SIZES["word_embedding_size"])
    set_seed(RECIPE.seed)
    model = MedIntakeForSequenceClassification.from_tokenizer(
        tokenizer, from_bundled_model=True, **SIZES
    )
    set_word_vectors(model.medintake, vectors)
    teach(
        model,
        tokenizer,
        lessons=lessons,
        validation=split.validation,
        recipe=RECIPE,
        checkpoints=work / f"{output.name}-checkpoints",
    )

    def save(folder: Path) -> None:
        model.save_pretrained(folder)
        save_seen(folder, fingerprints_of(split.train))

    write_folder(output, save)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the stages; the model is WORK/intake")
    arguments = parser.parse_args()
    if (output := arguments.work / "intake").exists():
        parser.error(f"{output} is finished already")
    quieten_transformers()
    rebuild(arguments.corpora, arguments.work, output)


if __name__ == "__main__":
    main()
