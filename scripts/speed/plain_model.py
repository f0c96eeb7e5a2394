"""The paper's model as it is usually written: every word padded, and every post."""

import torch
from torch import Tensor, nn

from hf_medintake import MedIntakeConfig
from hf_medintake.model.layers_medintake import DomainAttention, Highway


class PlainModel(nn.Module):
    def __init__(self, config: MedIntakeConfig) -> None:
        super().__init__()
        filters = sum(config.char_filter_counts)
        self.words = nn.Embedding(config.vocab_size, config.word_embedding_size)
        self.characters = nn.Embedding(256, config.char_embedding_size)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(config.char_embedding_size, count, width)
            for width, count in zip(
                config.char_filter_widths, config.char_filter_counts, strict=True
            )
        )
        self.highway = Highway(size=filters)
        size = filters + config.word_embedding_size
        # Unpacked, which is the faster plain way on a CPU, though padding then leaks into states.
        self.lstm = nn.LSTM(size, config.hidden_size // 2, bidirectional=True)
        self.attention = DomainAttention(
            hidden_size=config.hidden_size, attention_size=config.hidden_size
        )
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(config.hidden_size, config.num_labels)

    def forward(self, word_ids: Tensor, spellings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        characters = self.characters(spellings.flatten(0, 1)).transpose(1, 2)
        pooled = torch.cat([conv(characters).amax(dim=2) for conv in self.convolutions], dim=1)
        vectors = [self.highway(pooled).unflatten(0, word_ids.shape), self.words(word_ids)]
        states, _ = self.lstm(self.dropout(torch.cat(vectors, dim=2)))
        posts = (self.attention(states, word_ids != 0)[..., None] * states).sum(dim=0)
        return {"loss": nn.functional.cross_entropy(self.classifier(self.dropout(posts)), labels)}


def pad(rows: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """To the longest post and the longest word of the batch."""
    ids, spellings = (
        nn.utils.rnn.pad_sequence([row[name] for row in rows]) for name in ("word_ids", "spellings")
    )
    return {
        "word_ids": ids,
        "spellings": spellings[..., : (spellings != 0).sum(dim=2).max()],
        "labels": torch.stack([row["labels"] for row in rows]),
    }
