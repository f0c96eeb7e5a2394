"""From timelines to who took what, and when: the scan, its summaries and the report."""

from pathlib import Path
from typing import Literal


def sample_path(table: Literal["timeline", "people"] = "timeline") -> Path:
    """A small, model-written timeline of fictional users, or ten of them with an index date."""
    return Path(__file__).with_name(f"sample_{table}.csv")
