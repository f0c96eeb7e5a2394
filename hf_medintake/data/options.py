"""What a user can say about an input when the file does not say it."""

import codecs
from dataclasses import dataclass, field
from typing import Any

from ..errors import MedIntakeError

READ_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")


def _option(help: str, choices: tuple[str, ...] | None = None) -> Any:
    return field(default=None, metadata={"help": help, "choices": choices})


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a command-line option, with `help` and `choices` in its metadata."""

    text_column: str | None = _option("column that holds the posts")
    label_column: str | None = _option("column that holds the labels")
    id_column: str | None = _option("column that identifies a post")
    user_column: str | None = _option("column that identifies its author")
    time_column: str | None = _option("column that says when it was posted")
    label_names: str | None = _option(
        "what the labels mean: the names of 0, 1, 2... as in a,b,c, or pairs as in yes=a,no=b"
    )
    format: str | None = _option("format of the input (default: by extension)", READ_FORMATS)
    encoding: str | None = _option("text encoding (default: UTF-8, UTF-16 or Windows-1252)")
    quoting: str | None = _option("whether CSV or TSV fields can be quoted", ("double", "none"))
    sheet: str | None = _option("worksheet of an xlsx file")

    def __post_init__(self) -> None:
        for name, option in self.__dataclass_fields__.items():
            choices, value = option.metadata["choices"], getattr(self, name)
            if choices and value is not None and value not in choices:
                raise MedIntakeError(f"`{name}=` is one of {', '.join(choices)}, not {value!r}.")
        try:
            codecs.getincrementaldecoder(self.encoding or "utf-8")
            "".encode(self.encoding or "utf-8")  # Refuses codecs such as "zip".
        except LookupError:
            raise MedIntakeError(f"{self.encoding!r} is not a text encoding.") from None


DEFAULT_OPTIONS = ReadOptions()
