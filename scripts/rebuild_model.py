"""Rebuild the bundled model from the corpora. Needs the `rebuild` extra. Each stage resumes."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from bundled.drugs import Drugs
from bundled.lessons import Lessons, ordinary_posts
from bundled.transfer import transfer_posts
from bundled.vocabulary import bundled_tokenizer
from transformers import set_seed

from hf_medintake import MedIntakeForSequenceClassification as Model
from hf_medintake.cli.terminal import quieten_transformers
from hf_medintake.data import LABELS, atomic_folder, read_labelled
from hf_medintake.data.corpus.seen import save_seen
from hf_medintake.training.labelling import Labeller
from hf_medintake.training.recipe import Recipe
from hf_medintake.training.splits import Split, fingerprints_of
from hf_medintake.training.student import lessons_from, teach
from hf_medintake.training.teacher import tidy, tune_teacher
from hf_medintake.training.vectors import encoder_vectors, set_word_vectors

TEACHER = "FacebookAI/roberta-large"
VECTORS = "FacebookAI/roberta-base"
SIZES = {
    "word_embedding_size": 96,
    "char_embedding_size": 16,
    "char_filter_widths": (2, 3, 4),
    "char_filter_counts": (16, 32, 48),
    "projection_size": 64,
    "hidden_size": 192,
    "attention_size": 32,
    "dropout": 0.1,
}
FIRST_COURSE = Recipe(epochs=13, batch_size=128, learning_rate=8e-3, weight_decay=0.05, warmup=0.03)
SECOND_COURSE = replace(FIRST_COURSE, epochs=4, learning_rate=4e-3, seed=1)


def rebuild(corpora: Path, work: Path) -> None:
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

    def course(model: Model, recipe: Recipe, folder: Path) -> None:
        teach(
            model,
            tokenizer,
            lessons=lessons,
            validation=split.validation,
            recipe=recipe,
            checkpoints=work / f"{folder.name}-checkpoints",
        )
        with atomic_folder(folder) as partial:
            tokenizer.save_pretrained(partial)
            model.save_pretrained(partial)
            save_seen(partial, fingerprints_of(split.train))

    tokenizer = bundled_tokenizer(corpora, drugs, written, split.train["user"].to_pylist())
    if not (first := work / "first-course").exists():
        vectors = encoder_vectors(VECTORS, tokenizer.words, size=SIZES["word_embedding_size"])
        set_seed(FIRST_COURSE.seed)
        model = Model.from_tokenizer(tokenizer, from_bundled_model="intake", **SIZES)
        set_word_vectors(model.medintake, vectors)
        course(model, FIRST_COURSE, first)
    lessons.favour_new_drugs(set(tokenizer.words))
    set_seed(SECOND_COURSE.seed)
    course(
        Model.from_pretrained(first, dropout=0.25, word_dropout=0.05),
        SECOND_COURSE,
        work / "intake",
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the stages; the model is WORK/intake")
    arguments = parser.parse_args()
    if (output := arguments.work / "intake").exists():
        parser.error(f"{output} is finished already")
    quieten_transformers()
    rebuild(arguments.corpora, arguments.work)


if __name__ == "__main__":
    main()
