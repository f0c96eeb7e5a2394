"""From timelines to who took what, and when: the scan, its summaries and the report."""

from pathlib import Path


def sample_path() -> Path:
    """A small, model-written timeline of fictional users."""
    return Path(__file__).with_name("sample_timeline.csv")
