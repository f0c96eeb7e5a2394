"""A teacher's view of many posts, kept in shards so that labelling resumes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor

from ..data import atomic_folder
from ..data.digests import digest
from .processes import processes
from .vectors import principal_axes

STATE_SIZE = 128
_POSTS_IN_A_SHARD = 1_000
_POSTS_FOR_AXES = 128

Post = TypeVar("Post")
# For each post, in any order: its index, the teacher's answers, and any states by word
Read = Callable[[Sequence[Post]], Iterable[tuple[int, Sequence[np.ndarray], Tensor | None]]]


class Labeller(Generic[Post]):
    """`load` gives the teacher's `Read`, and is called only if a shard is missing from `cache`.

    `sample` fixes the principal axes that word states are compressed along. `describe` gives all
    that tells one post from another.
    """

    def __init__(
        self,
        load: Callable[[], Read],
        cache: Path,
        *,
        sample: Sequence[Post],
        describe: Callable[[Post], str] = str,
    ) -> None:
        self._load, self._cache, self._describe = load, cache, describe
        self._sample = sample[:_POSTS_FOR_AXES]

    def label(self, posts: Sequence[Post]) -> list[tuple[list[np.ndarray], np.ndarray | None]]:
        """For each post, its answers and its states: (words, `STATE_SIZE`)."""
        edges = [*range(0, len(posts), _POSTS_IN_A_SHARD), len(posts)]
        shards = [posts[start:end] for start, end in pairwise(edges)]
        names = [digest(list(map(self._describe, [*self._sample, *shard]))) for shard in shards]
        distinct = list(dict(zip(names, shards, strict=True)).items())
        for name, shard in distinct[processes().process_index :: processes().num_processes]:
            if not (self._cache / name).exists():
                self._write_shard(shard, self._cache / name)
        processes().wait_for_everyone()
        loaded = map(partial(_read_shard, self._cache), names)
        return [post for shard in loaded for post in shard]

    @cached_property
    def _read(self) -> Read:
        return self._load()

    @cached_property
    def _axes(self) -> tuple[Tensor, Tensor]:
        states = [by_word for *_, by_word in self._read(self._sample) if by_word is not None]
        return principal_axes(torch.cat(states), STATE_SIZE)

    def _write_shard(self, posts: Sequence[Post], folder: Path) -> None:
        tensors: dict[str, np.ndarray] = {}
        for index, answers, states in self._read(posts):
            tensors |= {f"{index}.{part}": answer for part, answer in enumerate(answers)}
            if states is not None:
                mean, axes = self._axes
                tensors[f"{index}.states"] = ((states - mean) @ axes).half().numpy()
        with atomic_folder(folder) as unfinished:
            contiguous = {name: np.ascontiguousarray(array) for name, array in tensors.items()}
            save_file(contiguous, unfinished / "labels.safetensors")


def _read_shard(cache: Path, name: str) -> list[tuple[list[np.ndarray], np.ndarray | None]]:
    posts: dict[int, dict[str, np.ndarray]] = {}
    for key, array in sorted(load_file(cache / name / "labels.safetensors").items()):
        index, _, part = key.partition(".")
        posts.setdefault(int(index), {})[part] = array
    return [
        ([array for part, array in parts.items() if part != "states"], parts.get("states"))
        for _, parts in sorted(posts.items())
    ]
