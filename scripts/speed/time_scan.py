"""Print the seconds of five scans of the posts on standard input. It runs with any release."""

import json
import sys
import time
from collections.abc import Callable

from hf_medintake import Scanner


def fresh_scan() -> Callable:
    scanner = Scanner()
    # Some models and tables are loaded when a post first needs them.
    scanner.scan(["vitamins", "i took zoloft for anxiety and it gave me a weird buzzy headache"])
    return scanner.scan


if __name__ == "__main__":
    posts, seconds = json.load(sys.stdin), []
    for _ in range(5):
        scan, start = fresh_scan(), time.perf_counter()
        scan(posts)
        seconds.append(time.perf_counter() - start)
    print(seconds)
