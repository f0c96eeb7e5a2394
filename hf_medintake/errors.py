"""The error whose message is meant for users.

A message names a setting as Python does, in backticks: `sheet=`, `quoting="none"`, `public=True`.
The command line shows those as --sheet, --quoting none and --public.
"""

from collections.abc import Iterable


class MedIntakeError(ValueError):
    """Bad input. The message is one line that names the cause and, where there is one, the fix."""


def listing(names: Iterable[str], most: int = 20) -> str:
    """Names for a message, with control characters escaped."""
    shown = [repr(name[:40]) for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return (", ".join(shown[:most]) or "none") + more
