"""`python -m hf_medintake`, failing if one of Gloo's threads outlives the command.

Such a thread aborts the process only now and then, so the exit status alone would seldom show it.
"""

import gc
import runpy
import time
from contextlib import suppress
from pathlib import Path


def gloo_is_running():
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread has just ended.
            if "gloo" in name.read_text():
                return True
    return False


if __name__ == "__main__":
    gc.disable()  # Collecting while torch is imported takes a second or two.
    try:
        runpy.run_module("hf_medintake", run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    deadline = time.monotonic() + 10  # Linux may list a thread for a moment after it is joined.
    while gloo_is_running():
        assert time.monotonic() < deadline, "a Gloo thread is still running"
        time.sleep(0.05)
