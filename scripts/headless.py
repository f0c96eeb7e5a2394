"""Headless Chromium, for the report's picture and its browser test."""

import os
import shutil
import subprocess
from tempfile import TemporaryDirectory

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    # Left to itself, Chromium calls home at every start.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # It will not start as root with its sandbox on.
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


def chromium(address: str, *flags: str) -> str:
    """Opens the address in a new profile, and returns what Chromium printed."""
    if CHROMIUM is None:
        raise FileNotFoundError(f"none of {', '.join(_NAMES)} is on PATH")
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, *_FLAGS, f"--user-data-dir={profile}", *flags, address]
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
