"""The char-CNN, BiLSTM and domain-attention model of Xiong et al. (2022)."""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutputWithPooling, SequenceClassifierOutput

from .configuration_medintake import MedIntakeConfig
from .encoders_medintake import EncoderOutput, PostEncoder, WordEncoder
from .pipeline_medintake import MedIntakePipeline  # noqa: F401 (so that saving copies the file)
from .text_medintake import FIRST_WORD_ID
from .tokenization_medintake import MedIntakeTokenizer
from .words_medintake import Words, group_words, similar_lengths


class MedIntakePreTrainedModel(PreTrainedModel):
    """Building, initialising and saving, shared by the models."""

    config_class = MedIntakeConfig
    tokenizer_class = MedIntakeTokenizer
    base_model_prefix = "medintake"
    # Otherwise Trainer assumes that `**kwargs` scales the loss for gradient accumulation.
    accepts_loss_kwargs = False
    _tokenizer: MedIntakeTokenizer | None = None

    @classmethod
    def from_tokenizer(cls, tokenizer: MedIntakeTokenizer, **config: Any) -> Self:
        """An untrained model for this tokenizer; `config` goes to `MedIntakeConfig`."""
        model = cls(cls.config_class(vocab_size=len(tokenizer), **config))
        model.base_model.set_spellings(tokenizer)
        model._tokenizer = tokenizer
        return model

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """Refuses integer weights, which transformers turns into floats without their scales."""
        loaded = super().from_pretrained(*args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        for name, weights in model.named_parameters():
            is_matrix = weights.ndim == 2 and weights.is_floating_point() and not weights.is_meta
            if is_matrix and weights.any() and weights.equal(weights.round()):
                raise ValueError(f"{name} was stored as integers; only float weights can be read")
        return loaded

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Also saves the model's tokenizer, if it is known and the folder lacks it."""
        if not self._fits(self._tokenizer_in(save_directory)):
            tokenizer = self._tokenizer or self._tokenizer_in(self.name_or_path)
            if tokenizer is not None and self._fits(tokenizer):
                tokenizer.save_pretrained(save_directory)
        # cuDNN keeps an LSTM's weights in one storage, which saving would take for tied weights.
        state = kwargs.pop("state_dict", None) or self.state_dict()
        state = {name: tensor.clone() for name, tensor in state.items()}
        super().save_pretrained(save_directory, *args, state_dict=state, **kwargs)

    def _tokenizer_in(self, name_or_path: str | Path) -> MedIntakeTokenizer | None:
        with suppress(OSError, ValueError):
            return self.tokenizer_class.from_pretrained(name_or_path, local_files_only=True)
        return None

    def _fits(self, tokenizer: MedIntakeTokenizer | None) -> bool:
        spellings = self.base_model.spellings[FIRST_WORD_ID:].cpu()
        return tokenizer is not None and spellings.equal(_spell(tokenizer, spellings.shape[1]))

    def _init_weights(self, module: nn.Module) -> None:
        # The inherited N(0, 0.02) suits Transformers; it starves a network with no layer norm.
        if isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.3)
        elif isinstance(module, nn.Linear):
            init.xavier_uniform_(module.weight)
            if module.bias is not None:
                init.zeros_(module.bias)
        elif isinstance(module, nn.LSTM):
            bound = module.hidden_size**-0.5
            for parameter in module.parameters():
                init.uniform_(parameter, -bound, bound)


class MedIntakeModel(MedIntakePreTrainedModel):
    """The encoder. A word's state and attention weight stand at its first token; the rest are 0."""

    _auto_class = "AutoModel"
    _keys_to_ignore_on_load_unexpected = ["^classifier"]  # noqa: RUF012
    spellings: Tensor

    def __init__(self, config: MedIntakeConfig):
        super().__init__(config)
        self.words = WordEncoder(config)
        self.posts = PostEncoder(config, input_size=self.words.output_size)
        self.register_buffer(
            "spellings", torch.zeros(config.vocab_size, config.max_word_bytes, dtype=torch.uint8)
        )
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.words.embeddings

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.words.embeddings = value
        added = len(value.weight) - len(self.spellings)
        self.spellings = nn.functional.pad(self.spellings, (0, 0, 0, added))

    def set_spellings(self, tokenizer: MedIntakeTokenizer) -> None:
        """Tell the char-CNN how known words are spelt: the tokenizer sends only their ids."""
        self.spellings[FIRST_WORD_ID : len(tokenizer)] = _spell(
            tokenizer, self.config.max_word_bytes
        )

    def word_vectors(self, input_ids: Tensor, attention_mask: Tensor | None = None) -> Tensor:
        """What `inputs_embeds` takes: each word's vector, spelling and all, at its first token."""
        words = self._group(input_ids, attention_mask)
        return scatter_words(
            self.words(words.ids, words.spellings)[words.occurrences], words.starts
        )

    def _group(self, input_ids: Tensor, attention_mask: Tensor | None) -> Words:
        if attention_mask is None:
            attention_mask = torch.ones_like(input_ids)
        if (
            self.training
            and self.config.use_char_cnn
            and not self.spellings[FIRST_WORD_ID:, 0].all()
        ):
            warnings.warn(
                "the char-CNN cannot see some known words: build the model with from_tokenizer(), "
                "or call model.base_model.set_spellings(tokenizer)",
                stacklevel=2,
            )
        return group_words(input_ids, attention_mask, self.spellings)

    def read(
        self,
        input_ids: Tensor | None,
        attention_mask: Tensor | None,
        inputs_embeds: Tensor | None = None,
    ) -> tuple[EncoderOutput, Tensor]:
        """The output by word, post after post, and the mask of the tokens where words start."""
        if input_ids is None or (
            inputs_embeds is not None
            and inputs_embeds.shape != (*input_ids.shape, self.words.output_size)
        ):
            raise ValueError(
                "input_ids are always needed, as they tell where words start; beside them, "
                "inputs_embeds takes what model.base_model.word_vectors(input_ids) gives"
            )
        words = self._group(input_ids, attention_mask)
        if inputs_embeds is None:
            vectors, occurrences = self.words(words.ids, words.spellings), words.occurrences
        else:  # One row more, for the padding of a batch with no words.
            vectors = nn.functional.pad(inputs_embeds[words.starts], (0, 0, 0, 1))
            occurrences = torch.arange(len(words.occurrences), device=vectors.device)

        first_words = words.lengths.cumsum(dim=0) - words.lengths
        # Padding steps point at one spare occurrence, so that even an empty batch has a step.
        spare = words.occurrences.shape[0]
        occurrences = nn.functional.pad(occurrences, (0, 1))
        groups, post_order, word_order = [], [], []
        for posts in similar_lengths(words.lengths):
            lengths = words.lengths[posts]
            steps: Any = lengths.max().clamp(min=1)  # As an int, tracing would fix its value.
            step = torch.arange(steps, device=lengths.device)[:, None]
            mask = step < lengths
            positions = torch.where(mask, first_words[posts] + step, spare)
            padded = vectors.index_select(0, occurrences[positions].flatten())
            group = self.posts(padded.view(*positions.shape, vectors.shape[1]), lengths)
            groups.append(EncoderOutput(group.posts, group.states[mask], group.weights[mask]))
            post_order.append(posts)
            word_order.append(positions[mask])

        pooled, states, weights = (torch.cat(parts) for parts in zip(*groups, strict=True))
        by_post, by_word = torch.cat(post_order).argsort(), torch.cat(word_order).argsort()
        return EncoderOutput(pooled[by_post], states[by_word], weights[by_word]), words.starts

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        inputs_embeds: Tensor | None = None,
        **kwargs: Any,
    ) -> BaseModelOutputWithPooling | tuple[Tensor, ...]:
        encoded, starts = self.read(input_ids, attention_mask, inputs_embeds)
        output = BaseModelOutputWithPooling(
            last_hidden_state=scatter_words(encoded.states, starts),
            pooler_output=encoded.posts,
            **_details(self.config, encoded, starts, output_attentions, output_hidden_states),
        )
        return output.to_tuple() if return_dict is False else output


class MedIntakeForSequenceClassification(MedIntakePreTrainedModel):
    """Equations 8 and 9: a softmax layer on the post vector, trained on its log likelihood."""

    _auto_class = "AutoModelForSequenceClassification"

    def __init__(self, config: MedIntakeConfig):
        super().__init__(config)
        self.medintake = MedIntakeModel(config)
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(config.hidden_size, config.num_labels)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        inputs_embeds: Tensor | None = None,
        **kwargs: Any,
    ) -> SequenceClassifierOutput | tuple[Tensor, ...]:
        encoded, starts = self.medintake.read(input_ids, attention_mask, inputs_embeds)
        logits = self.classifier(self.dropout(encoded.posts))
        loss = None
        if labels is not None:
            loss = self.loss_function(labels=labels, pooled_logits=logits, config=self.config)
        output = SequenceClassifierOutput(
            loss=loss,
            logits=logits,
            **_details(self.config, encoded, starts, output_attentions, output_hidden_states),
        )
        return output.to_tuple() if return_dict is False else output


def _spell(tokenizer: MedIntakeTokenizer, width: int) -> Tensor:
    rows = bytearray().join(word.encode()[:width].ljust(width, b"\0") for word in tokenizer.words)
    return torch.frombuffer(rows, dtype=torch.uint8).view(-1, width)


def scatter_words(by_word: Tensor, starts: Tensor) -> Tensor:
    by_token = by_word.new_zeros(*starts.shape, *by_word.shape[1:])
    by_token[starts] = by_word
    return by_token


def _details(
    config: MedIntakeConfig,
    encoded: EncoderOutput,
    starts: Tensor,
    attentions: bool | None,
    hidden_states: bool | None,
) -> dict[str, Any]:
    """The optional outputs that the call, or failing that the config, asks for."""
    details = {}
    if config.output_attentions if attentions is None else attentions:
        if not config.use_attention:
            raise ValueError("this model has no attention weights: use_attention is False")
        details["attentions"] = (scatter_words(encoded.weights, starts),)
    if config.output_hidden_states if hidden_states is None else hidden_states:
        details["hidden_states"] = (scatter_words(encoded.states, starts),)
    return details
