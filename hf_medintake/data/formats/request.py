"""What a caller tells the readers about one file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ...errors import MedIntakeError
from ..options import DEFAULT_OPTIONS, ReadOptions


@dataclass(frozen=True)
class Request:
    name: str  # Of the file, for messages
    options: ReadOptions = DEFAULT_OPTIONS
    needed: frozenset[str] = frozenset()  # The header has one of these, as `key` spells them,
    usual: frozenset[str] = frozenset()  # and probably some of these.
    layouts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Headerless, by line 1
    on_skip: Callable[[], None] = lambda: None

    def broken(self, line: int, cause: str) -> None:
        """Stops at a broken record, unless the user asked to go on."""
        if not self.options.skip_broken:
            raise MedIntakeError(
                f"{self.name}, line {line}: {cause}; `skip_broken=True` skips and counts such "
                "records."
            )
        self.on_skip()
