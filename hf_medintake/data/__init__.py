"""Files in and out. Nothing here but `smm4h` imports torch, transformers, datasets or pandas."""

from .atomic import atomic_file, atomic_folder
from .labelled import Labelled, read_labelled
from .labels import LABELS
from .options import READ_FORMATS, ReadOptions
from .posts import Posts
from .predictions import read_run, run_file_rows, with_columns, with_predictions
from .reader import read_posts, read_texts
from .texts import MAX_POST_CHARACTERS, as_text_array
from .writer import TABLE_FORMATS, WRITE_FORMATS, write_table

__all__ = [
    "LABELS",
    "MAX_POST_CHARACTERS",
    "READ_FORMATS",
    "TABLE_FORMATS",
    "WRITE_FORMATS",
    "Labelled",
    "Posts",
    "ReadOptions",
    "as_text_array",
    "atomic_file",
    "atomic_folder",
    "read_labelled",
    "read_posts",
    "read_run",
    "read_texts",
    "run_file_rows",
    "with_columns",
    "with_predictions",
    "write_table",
]
