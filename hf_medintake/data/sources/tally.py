"""What a command read and what it skipped, for one line at its end."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...errors import listing
from .posts import Posts

_SAMPLE = 100
_MOST_LAYOUTS = 5


@dataclass
class Tally:
    layouts: Counter[str] = field(default_factory=Counter)  # Posts, by source and columns
    missing: int = 0
    broken: int = 0
    skipped_files: list[str] = field(default_factory=list)
    _described: dict[tuple[str, ...], str] = field(default_factory=dict, repr=False)

    def count(self, posts: Posts) -> None:
        if not len(posts):
            return
        columns = (posts.source.name, *posts.fields.names)
        if columns not in self._described:
            self._described[columns] = _layout(posts)
        self.layouts[self._described[columns]] += len(posts)
        self.missing += posts.text.null_count

    def add(self, layouts: Mapping[str, int], missing: int, broken: int) -> None:
        self.layouts.update(layouts)
        self.missing += missing
        self.broken += broken

    def count_broken(self) -> None:
        self.broken += 1

    def __str__(self) -> str:
        read = [f"{_some(n, 'post')} as {name}" for name, n in self.layouts.most_common()]
        if rest := read[_MOST_LAYOUTS:]:
            read[_MOST_LAYOUTS:] = [f"more in {_some(len(rest), 'other layout')}"]
        skipped = [
            self.missing and f"{_some(self.missing, 'post')} with no text",
            self.broken and _some(self.broken, "broken record"),
            self.skipped_files and f"the files {listing(dict.fromkeys(self.skipped_files))}",
        ]
        return (
            f"Read {', '.join(read) or 'no posts'}; "
            f"skipped {', '.join(map(str, filter(None, skipped))) or 'nothing'}."
        )


def _layout(posts: Posts) -> str:
    """Such as "reddit (text: title + selftext, id: id, user: author, time: created_utc)"."""
    fields = posts.take(range(min(len(posts), _SAMPLE))).fields

    def used(role: str) -> list[str]:
        found = fields.values(posts.names_of(role))
        return [name for name, values in found.items() if values.null_count < len(values)]

    roles = {"text": " + ".join(filter(None, [*used("title"), " or ".join(used("text"))]))}
    roles |= {role: "".join(used(role)[:1]) for role in ("id", "user", "time")}
    columns = ", ".join(f"{role}: {name}" for role, name in roles.items() if name)
    return f"{posts.source.name} ({columns})" if columns else posts.source.name


def _some(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
