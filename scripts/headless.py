"""Headless Chromium, for the report's picture and its browser tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
# Left to itself, Chromium calls home at every start.
_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
_TIMEOUT_MS = 180_000  # For a busy machine


@contextmanager
def chromium(**options: Any) -> Iterator[Page]:
    """A tab, with the options of Playwright's `new_page`."""
    if CHROMIUM is None:
        raise FileNotFoundError(f"none of {', '.join(_NAMES)} is on PATH")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS).new_page(**options)
        tab.set_default_timeout(_TIMEOUT_MS)
        yield tab
