"""How well the finder's mentions agree with labelled ones. Spans agree if they overlap."""

from collections import Counter
from collections.abc import Sequence

from ....drugs import DrugFinder, Mention
from .corpora import LabelledPost


def measure(finder: DrugFinder, posts: Sequence[LabelledPost]) -> dict[str, tuple[int, int]]:
    """For each measure, how many are right, and of how many."""
    counts: Counter[tuple[str, bool]] = Counter()
    for post, mentions in zip(posts, finder.find([post.text for post in posts]), strict=True):
        marked: set[Mention] = set()
        for spans in post.drugs:
            found = [
                [m for m in mentions if m.start < end and start < m.end] for start, end in spans
            ]
            marked.update(*found)
            counts.update(("labelled mentions found", bool(some)) for some in found)
            counts["labelled drugs found", any(found)] += 1
            if sum(map(bool, found)) > 1:
                shared = set.intersection(*({m.drug for m in some} for some in found if some))
                counts["drugs named twice that get one name", bool(shared)] += 1
        counts.update(("found mentions that are labelled", m in marked) for m in mentions)
        counts.update(("found mentions with a class", bool(m.drug_class)) for m in mentions)
    names = sorted({name for name, _ in counts})
    return {name: (counts[name, True], counts[name, True] + counts[name, False]) for name in names}
