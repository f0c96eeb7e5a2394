"""The tokenizer's rules: how a post becomes words, and how words become ids.

A known word is one id. An unknown word is `UNKNOWN_WORD_ID` followed by one id for each of its
UTF-8 bytes, so a post is one flat sequence that any collator can pad.

No rule looks across whitespace, which lets the runtime tokenise each distinct chunk only once.
"""

from collections.abc import Iterable

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

PAD_TOKEN = "[PAD]"
WORD_START = "▁"
USER, URL = "@user", "<url>"

PAD_ID = 0
FIRST_BYTE_ID = 1
UNKNOWN_WORD_ID = FIRST_BYTE_ID + 256
FIRST_WORD_ID = UNKNOWN_WORD_ID + 1

# Invisible characters, and the tail of "&amp;" however many times it was escaped.
_INVISIBLE = r"[\p{Cf}\x{FE00}-\x{FE0F}\x{20E3}]++|(?<=&)(?:amp;)++"
_APOSTROPHE = r"[‘’ʼ`´]|&(?:apos|[lr]squo|#0*39|#x27|#821[67]);"
_QUOTE = r"[“”„«»]|&(?:quot|[lr]dquo|#0*34|#x22|#822[01]);"
# Scraped pages lose their emoji and put an ellipsis after a link, so neither may carry meaning.
_BLANK = (
    r"(?<!\S)…(?!\S)|[\p{So}\p{Co}\x{1F3FB}-\x{1F3FF}‼⁉ℹ]++"
    r"|&(?:nbsp|hellip|#\d{1,7}|#[xX]\h{1,6});"
)
_URL_START = r"h(?=ttps?://)|(?<!/)(?:p(?=ic\.(?:twitter|x)\.com/)|\bw(?=ww\.\w)|\bt(?=\.co/))"
_URL_REST = r"(?<=<)(?:ttps?://|ic\.(?:twitter|x)\.com/|ww\.|\.co/)\S*+"
# Python's `re` takes these two as well. They are for lower-cased text, and the name lacks its "@".
LINK = rf"(?:{_URL_START})\S*+"
USER_NAME = r"(?<=@)\w++|(?<=\bu/)[\w-]++"
# "sooooo" is "soo", and "!!!!" is "!".
_REPEATS = r"(\p{L})\1\K\1++|(\p{P})\K\2++"
_WORD = (
    rf"{USER}|{URL}|\p{{L}}[\p{{L}}\p{{M}}]*+(?:'\p{{L}}++)?|\p{{N}}++(?:[.,:]\p{{N}}++)?"
    r"|[\p{P}\p{Sm}\p{Sc}]"
)


def build_normalizer(*, lowercase: bool = True) -> normalizers.Normalizer:
    """Rewrite a post so that its scraped and API forms are the same."""

    def replace(pattern: str, content: str) -> normalizers.Normalizer:
        return normalizers.Replace(Regex(pattern), content)

    return normalizers.Sequence(
        [
            replace(_INVISIBLE, ""),
            replace(_APOSTROPHE, "'"),
            replace(_QUOTE, '"'),
            replace("&lt;", "<"),
            replace("&gt;", ">"),
            replace(_BLANK, " "),
            normalizers.NFKC(),
            *([normalizers.Lowercase()] if lowercase else []),
            # A replacement takes the offset of the last character it replaces. Treating the first
            # character apart from the rest makes a placeholder span the whole original.
            replace(_URL_START, " <"),
            replace(_URL_REST, "url>"),
            replace(USER_NAME, "user"),
            replace(_REPEATS, ""),
        ]
    )


def build_backend(words: Iterable[str] = ()) -> Tokenizer:
    """The whole tokenizer for a vocabulary of normalised words."""
    tokens = [
        PAD_TOKEN,
        *(f"<0x{byte:02X}>" for byte in range(256)),
        WORD_START,
        *(WORD_START + word for word in dict.fromkeys([USER, URL, *words])),
    ]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    backend = Tokenizer(models.BPE(vocabulary, merges=[], ignore_merges=True, byte_fallback=True))
    backend.normalizer = build_normalizer()
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_WORD), behavior="removed", invert=True),
            pre_tokenizers.Metaspace(WORD_START, prepend_scheme="always", split=False),
        ]
    )
    backend.decoder = decoders.Sequence(
        [
            decoders.Replace(WORD_START, " "),
            decoders.ByteFallback(),
            decoders.Fuse(),
            decoders.Strip(" ", left=1),
        ]
    )
    return backend
