"""`sample`: a blind sheet of a scan's posts, for people to label."""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import pyarrow as pa

from ...data import LABELS
from ...data.formats.cells import as_strings
from ...errors import MedIntakeError
from ...model.decoding_drug_use import STATUSES
from .frames import take
from .sampling import Design
from .scan_reader import ScanReader
from .scan_rows import read_scan

INSTRUCTIONS = (
    "Read the whole post, and answer for the drug in that row. Give what the author says, not "
    "what is likely. Work from the top without skipping, and stop where you like.",
    "status: the first of these that holds. The author...",
    "  taking: takes it now, or has just taken it. A missed dose or a pause counts.",
    "  stopped: took it, and no longer does.",
    "  planned: has not taken it, but wants, considers or has been prescribed it.",
    "  not_taken: says that they have not taken it, will not or cannot.",
    "  other_person: tells of a particular other person's use, and not of their own.",
    "  general: says none of these, as in news, advice or a joke, or the word is not a drug.",
    "Unless the status is taking or stopped, the rest of the row may stay empty.",
    "label: intake if they tell of taking it on a particular occasion; possible_intake if they "
    "may have taken it, or take it habitually; otherwise non_intake.",
    "reactions: unwanted effects that they had and blame on this drug, withdrawal included. Copy "
    'the shortest phrase for each, with ";" between. Write none if there are none. An effect that '
    "is denied, feared or someone else's does not count, nor does the drug not working.",
    "reasons: what they take it for, in the same way. This is needed only for fine-tuning.",
    "Leave the other columns as they are. A second annotator fills in a copy of the empty sheet.",
)
_ANSWERS = ("status", "label", "reactions", "reasons")
_CHOICES = {"status": STATUSES, "label": LABELS}
_WIDTHS = {"text": 80, "reactions": 28, "reasons": 24}


def sample(scan: Any, size: int, *, seed: int = 0, drugs: Iterable[str] | None = None) -> pa.Table:
    """A sheet of `size` rows, or of all that the scan has. It shows none of the scan's answers.

    Args:
        drugs: Draw only from these drugs or classes. The report then needs the same `drugs`.
    """
    if size < 1 or seed < 0:
        raise MedIntakeError("`size=` must be at least 1, and `seed=` at least 0.")
    reader = ScanReader(scan, will_fetch=True)
    found = read_scan(reader, allow_undated=True).only(drugs)
    design = Design.of(found)
    rows = take(found.rows, design.draw(size, seed))
    if not (size := len(rows["post"])):
        raise MedIntakeError("This scan has no posts to draw from, or none that fit in `size=`.")
    words: dict[str, list[str | None]] = {"text": [None] * size, "mention": [None] * size}
    for places, batch in reader.fetch(rows["position"]):
        for name, cells in words.items():
            for place, cell in zip(places, as_strings(batch.column(name)).to_pylist(), strict=True):
                cells[place] = cell
    return pa.table(
        {
            "text": pa.array(words["text"], pa.string()),
            "drug": found.names["drug"].take(rows["drug"]),
            "mention": pa.array(words["mention"], pa.string()),
            **dict.fromkeys(_ANSWERS, pa.nulls(size, pa.string())),
            "key": found.names["post"].take(rows["post"]),
            "sample": [design.code] * size,
            "instructions": ["\n".join(INSTRUCTIONS), *[None] * (size - 1)],
        }
    )


def write_workbook(file: BinaryIO, sheet: pa.Table) -> None:
    """With drop-down lists, and the instructions on a worksheet of their own."""
    import xlsxwriter

    sheet = sheet.drop_columns("instructions")
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        # As text, or Excel would take a typed "-" for a formula and "1/2" for a date.
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        posts, help = workbook.add_worksheet("Posts"), workbook.add_worksheet("Instructions")
        posts.write_row(0, 0, sheet.column_names, workbook.add_format({"bold": True}))
        posts.freeze_panes(1, 0)
        for column, name in enumerate(sheet.column_names):
            posts.set_column(column, column, _WIDTHS.get(name, 16), wrapped)
            _write_column(posts, column, sheet[name].to_pylist(), first_row=1)
            if name in _CHOICES:
                choices = {"validate": "list", "source": list(_CHOICES[name])}
                posts.data_validation(1, column, len(sheet), column, choices)
        help.set_column(0, 0, 110, wrapped)
        _write_column(help, 0, INSTRUCTIONS, first_row=0)


def _write_column(worksheet: Any, column: int, cells: Sequence[str | None], first_row: int) -> None:
    for row, cell in enumerate(cells, first_row):
        if cell and worksheet.write_string(row, column, cell):
            raise MedIntakeError(f"Row {row:,} does not fit in Excel; write .csv instead.")
