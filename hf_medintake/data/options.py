"""What a user can say about an input when the file does not say it."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import MedIntakeError

READ_FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")


def _option(help: str, default: Any = None, **argument: Any) -> Any:
    return field(default=default, metadata={"help": help, **argument})


@dataclass(frozen=True)
class ReadOptions:
    """Each field's metadata describes it as an argument of a command."""

    text_column: str | None = _option("column that holds the posts; its position if no header")
    label_column: str | None = _option("column that holds the labels")
    id_column: str | None = _option("column that identifies a post")
    user_column: str | None = _option("column that identifies its author")
    time_column: str | None = _option("column that says when it was posted")
    label_names: str | None = _option(
        "what the labels mean: the names of 0, 1, 2... as in a,b,c, or pairs as in yes=a,no=b"
    )
    format: str | None = _option(
        "format of the input (default: by extension)", choices=READ_FORMATS
    )
    encoding: str | None = _option("text encoding (default: UTF-8, UTF-16 or Windows-1252)")
    quoting: str | None = _option(
        "whether CSV or TSV fields can be quoted", choices=("double", "none")
    )
    sheet: str | None = _option("worksheet of an xlsx file")
    source: str | None = _option(
        "kind of export, such as reddit or table (default: by its columns)"
    )
    skip_broken: bool = _option("skip and count broken records", False, action="store_true")
    drug_column: str | None = _option("column that says which drug a post is about")
    keep: Sequence[str] = _option("input columns to carry through", (), metavar="A,B")

    def __post_init__(self) -> None:
        for name, option in self.__dataclass_fields__.items():
            choices, value = option.metadata.get("choices"), getattr(self, name)
            if choices and value is not None and value not in choices:
                raise MedIntakeError(f"`{name}=` is one of {', '.join(choices)}, not {value!r}.")
            if name.endswith("_column") and isinstance(value, int):
                object.__setattr__(self, name, str(value))
        keep = self.keep.split(",") if isinstance(self.keep, str) else self.keep or ()
        object.__setattr__(self, "keep", tuple(dict.fromkeys(filter(None, map(str.strip, keep)))))
        try:
            codecs.getincrementaldecoder(self.encoding or "utf-8")
            "".encode(self.encoding or "utf-8")  # Refuses codecs such as "zip".
        except LookupError:
            raise MedIntakeError(f"{self.encoding!r} is not a text encoding.") from None

    @property
    def text_position(self) -> int | None:
        """The column of posts, from 1, if it was given as a number."""
        number = (self.text_column or "").removeprefix("column_")
        return int(number) if number.isdecimal() else None


DEFAULT_OPTIONS = ReadOptions()
