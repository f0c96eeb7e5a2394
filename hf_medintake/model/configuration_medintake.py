"""Sizes and switches of the model."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from transformers import PreTrainedConfig

FORMAT_VERSION = 1
LABELS = ("intake", "possible_intake", "non_intake")

_IS_REMOTE_CODE = __name__.startswith("transformers_modules")


class MedIntakeConfig(PreTrainedConfig):
    """The defaults are the sizes of Xiong et al. (2022), section 5.2.

    Args:
        vocab_size: `len(tokenizer)`.
        word_embedding_size: Width of a word vector.
        char_embedding_size: Width of a character vector.
        char_filter_widths: Widths of the char-CNN's filters.
        char_filter_counts: Number of filters of each width.
        max_word_bytes: The char-CNN reads this many bytes of a word.
        projection_size: If set, the LSTM's input weights are factorised through this width.
        hidden_size: Width of a BiLSTM state: both directions together.
        attention_size: Width of the domain context vector; `hidden_size` if not set.
        use_char_cnn: `False` removes the character path.
        use_attention: `False` represents a post by the last state of each direction.
        dropout: On the LSTM's input and on the post vector.
        word_dropout: The share of known words that training takes for unknown, spelling kept.
    """

    model_type = "medintake"
    _auto_class = "AutoConfig"
    # transformers records only the class being saved, which would break the rest for the next user.
    remote_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_medintake.MedIntakeConfig",
        "AutoModel": "modeling_medintake.MedIntakeModel",
        "AutoModelForSequenceClassification": (
            "modeling_medintake.MedIntakeForSequenceClassification"
        ),
    }
    remote_pipelines = {"text-classification": "pipeline_medintake.MedIntakePipeline"}  # noqa: RUF012
    keys_to_ignore_at_inference = ["attentions", "hidden_states"]  # noqa: RUF012

    def __init__(
        self,
        *,
        vocab_size: int = 30_000,
        word_embedding_size: int = 400,
        char_embedding_size: int = 15,
        char_filter_widths: Sequence[int] = (1, 2, 3, 4),
        char_filter_counts: Sequence[int] = (15, 30, 45, 60),
        max_word_bytes: int = 20,
        projection_size: int | None = None,
        hidden_size: int = 300,
        attention_size: int | None = None,
        use_char_cnn: bool = True,
        use_attention: bool = True,
        dropout: float = 0.3,
        word_dropout: float = 0.0,
        format_version: int = FORMAT_VERSION,
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise ValueError(
                f"this checkpoint has format version {format_version}, and this code reads up to "
                f"{FORMAT_VERSION}: upgrade hf_medintake"
            )
        if hidden_size % 2:
            raise ValueError(f"hidden_size holds both directions, so {hidden_size} must be even")
        if len(char_filter_widths) != len(char_filter_counts):
            raise ValueError("char_filter_widths and char_filter_counts must be equally long")

        self.vocab_size = vocab_size
        self.word_embedding_size = word_embedding_size
        self.char_embedding_size = char_embedding_size
        self.char_filter_widths = list(char_filter_widths)
        self.char_filter_counts = list(char_filter_counts)
        self.max_word_bytes = max_word_bytes
        self.projection_size = projection_size
        self.hidden_size = hidden_size
        self.attention_size = attention_size
        self.use_char_cnn = use_char_cnn
        self.use_attention = use_attention
        self.dropout = dropout
        self.word_dropout = word_dropout
        self.format_version = format_version

        if kwargs.get("id2label") is None and kwargs.get("num_labels", 3) == len(LABELS):
            kwargs["id2label"] = dict(enumerate(LABELS))
        if kwargs.get("id2label") and not kwargs.get("label2id"):
            kwargs["label2id"] = {name: int(index) for index, name in kwargs["id2label"].items()}
        kwargs.setdefault("pad_token_id", 0)
        # With this entry `pipeline` insists on remote code, which an installed package can spare.
        if not _IS_REMOTE_CODE:
            kwargs.pop("custom_pipelines", None)
        super().__init__(**kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("id2label", "label2id") and value and getattr(self, "id2label", None):
            names = value if name == "id2label" else {i: label for label, i in value.items()}
            _refuse_reordering(self.id2label, names)
        super().__setattr__(name, value)

    def to_dict(self) -> dict[str, Any]:
        pipelines = {
            task: {"impl": reference, "pt": ["AutoModelForSequenceClassification"]}
            for task, reference in self.remote_pipelines.items()
        }
        return super().to_dict() | {"auto_map": self.remote_classes, "custom_pipelines": pipelines}

    def to_diff_dict(self) -> dict[str, Any]:
        """transformers leaves out its default two labels, which would load as our default three."""
        return super().to_diff_dict() | {"id2label": self.id2label, "label2id": self.label2id}


def _refuse_reordering(old: Mapping[Any, Any], new: Mapping[Any, Any]) -> None:
    """The last layer would keep its order, as would the metric, and every score would be wrong."""

    def in_order(names: Mapping[Any, Any]) -> list[str]:
        return [re.sub(r"[\W_]", "", str(names[i]).casefold()) for i in sorted(names, key=int)]

    if in_order(old) != in_order(new) and sorted(in_order(old)) == sorted(in_order(new)):
        order = ", ".join(f"{index} for {name}" for index, name in old.items())
        raise ValueError(
            "this model's labels cannot be put in another order, as a script that sorts label "
            f"names does; write the data's labels as numbers: {order}"
        )
