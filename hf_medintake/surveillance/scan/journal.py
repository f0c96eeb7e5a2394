"""One input file's scanned batches, kept on disk as they come."""

import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

_SUFFIX = ".scanned"
_FRAME = struct.Struct("<QI")  # Each entry's size and checksum


class Journal:
    """An entry is a table and a few facts. One that a kill or a power cut tore is dropped."""

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}{_SUFFIX}"

    def entries(self) -> Iterator[tuple[pa.Table, dict[str, Any]]]:
        if not self.path.exists():
            return
        with self.path.open("r+b") as file:
            end, left = 0, self.path.stat().st_size
            while len(frame := file.read(_FRAME.size)) == _FRAME.size:
                size, checksum = _FRAME.unpack(frame)
                if not 0 < size <= left or zlib.crc32(data := file.read(size)) != checksum:
                    break
                end, rows = file.tell(), pa.ipc.open_stream(data).read_all()
                yield rows.replace_schema_metadata(), json.loads(rows.schema.metadata[b"facts"])
            file.truncate(end)

    def append(self, rows: pa.Table, **facts: Any) -> None:
        rows = rows.replace_schema_metadata({"facts": json.dumps(facts)})
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, rows.schema) as stream:
            stream.write_table(rows)
        data = sink.getvalue().to_pybytes()
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(_FRAME.pack(len(data), zlib.crc32(data)) + data)


def is_journal(name: str) -> bool:
    return name.endswith(_SUFFIX)


def clear_journals(folder: Path) -> None:
    """Only our own files go, in case the folder was there before."""
    for path in folder.glob(f"*{_SUFFIX}"):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
