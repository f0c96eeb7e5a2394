"""The processes that share a run under `accelerate launch`."""

import gc

import torch
from accelerate import PartialState


def processes() -> PartialState:
    """The processes of an `accelerate launch`, or just this one."""
    return PartialState(cpu=not torch.cuda.is_available())


def disconnect() -> None:
    """End the process group: a thread of it that is still busy as Python exits aborts the run."""
    if processes().use_distributed:
        gc.collect()  # The threads stop only once no discarded Trainer refers to the group.
        processes().destroy_process_group()
