"""The choices that a study's figures depend on."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import MedIntakeError

SIGNALS_AMONG = ("users", "reporters")


@dataclass(frozen=True)
class Settings:
    """`summarize` says what each means."""

    drugs: tuple[str, ...] | None = None
    comparator: tuple[str, ...] | None = None
    min_count: int = 3
    fdr: float = 0.05
    signals_among: str = "users"
    switch_days: int = 90

    def __post_init__(self) -> None:
        for is_valid, message in (
            (self.min_count >= 1, "`min_count=` must be at least 1."),
            (0 < self.fdr < 1, "`fdr=` must be between 0 and 1."),
            (self.signals_among in SIGNALS_AMONG, "`signals_among=` is users or reporters."),
            (self.switch_days >= 0, "`switch_days=` must be at least 0."),
        ):
            if not is_valid:
                raise MedIntakeError(message)


def as_names(names: Iterable[str] | None) -> tuple[str, ...] | None:
    if names is None:
        return None
    return tuple(filter(None, map(str.strip, [names] if isinstance(names, str) else names)))
