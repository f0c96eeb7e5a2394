"""Which words a model may list. Its tokenizer and weights spell them out, so none may be a name."""

import re
from collections.abc import Collection, Iterable, Sequence

from wordfreq import zipf_frequency

from ..model import MedIntakeTokenizer
from ..model.text_medintake import USER_NAME

# On the Zipf scale, 3 is once in a million words.
_RAREST_WORD, _RAREST_USER_NAME = 1.5, 3.0


def public_words(
    posts: Sequence[str],
    *,
    authors: Iterable[str] = (),
    drug_names: Collection[str],
    fewest_posts: int,
) -> list[str]:
    """The commonest first. `posts` are as written, with their user names."""
    users = {name.lower() for name in authors}
    users.update(name for post in posts for name in re.findall(USER_NAME, post.lower()))

    def is_public(word: str) -> bool:
        # Posts name people without an @ too, so a word must be known from elsewhere.
        if word in drug_names or not any(map(str.isalpha, word)):
            return True
        return zipf_frequency(word, "en") >= (_RAREST_USER_NAME if word in users else _RAREST_WORD)

    counts = MedIntakeTokenizer.from_words().count_posts(posts).most_common()
    return [word for word, count in counts if count >= fewest_posts and is_public(word)]
