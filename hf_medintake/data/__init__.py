"""Files in and out. Nothing here but `smm4h` imports torch, transformers, datasets or pandas."""

from .corpus.labelled import Labelled, read_labelled
from .corpus.labels import LABELS
from .corpus.predictions import read_run, run_file_rows, with_columns, with_predictions
from .formats.atomic import atomic_file, atomic_folder
from .formats.lists import as_lists
from .formats.writer import TABLE_FORMATS, WRITE_FORMATS, write_table
from .options import READ_FORMATS, ReadOptions
from .sources.posts import Posts
from .sources.reader import read_posts, read_tables, read_texts
from .sources.tally import Tally
from .sources.texts import MAX_POST_CHARACTERS, as_text_array

__all__ = [
    "LABELS",
    "MAX_POST_CHARACTERS",
    "READ_FORMATS",
    "TABLE_FORMATS",
    "WRITE_FORMATS",
    "Labelled",
    "Posts",
    "ReadOptions",
    "Tally",
    "as_lists",
    "as_text_array",
    "atomic_file",
    "atomic_folder",
    "read_labelled",
    "read_posts",
    "read_run",
    "read_tables",
    "read_texts",
    "run_file_rows",
    "with_columns",
    "with_predictions",
    "write_table",
]
