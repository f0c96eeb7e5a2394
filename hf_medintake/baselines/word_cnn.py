"""The shallow CNN of Kim (2014), which `infynlp` and `tiered-cnn` are ensembles of."""

from collections.abc import Sequence

from torch import Tensor, nn

from .embedded import EmbeddedWords, Embedding
from .layers import PooledConvolutions
from .neural import Network
from .trial import Trial


class WordCNN(Network):
    """Frozen vectors, pooled convolutions, and a hidden layer if `dense` gives its width."""

    def __init__(
        self,
        trial: Trial,
        words: EmbeddedWords,
        *,
        widths: Sequence[int],
        filters: int,
        dropout: float,
        dense: int | None = None,
    ) -> None:
        super().__init__(trial)
        self.embedding = Embedding(words)
        self.pooled = PooledConvolutions(size=self.embedding.size, widths=widths, filters=filters)
        size = len(widths) * filters
        hidden = [nn.Dropout(dropout), nn.Linear(size, dense), nn.ReLU()] if dense else []
        self.head = nn.Sequential(
            nn.Flatten(), *hidden, nn.Dropout(dropout), nn.Linear(dense or size, len(trial.labels))
        )

    def logits(self, ids: Tensor) -> Tensor:
        return self.head(self.pooled(self.embedding(ids), ids != 0))
