"""Files in and out. Nothing here but `smm4h` imports torch, transformers, datasets or pandas."""

from .texts import MAX_POST_CHARACTERS, as_text_array

__all__ = ["MAX_POST_CHARACTERS", "as_text_array"]
