"""Scoring: the shared task's F1, its interval, and calibration."""

from pathlib import Path


def metric_path() -> str:
    """What to pass to `evaluate.load`."""
    return str(Path(__file__).with_name("smm4h_f1.py"))
