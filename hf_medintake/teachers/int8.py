"""Linear layers in int8, with a scale for each token so that no post affects another."""

import torch
from torch import Tensor, nn

# Below this, rounding costs more time than the smaller product saves.
_NARROWEST = 256
_LARGEST = 127


def has_fast_int8() -> bool:
    """Elsewhere PyTorch's int8 product is a plain loop."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class Int8Linear(nn.Module):
    """Shapes: (..., in_features) -> (..., out_features)."""

    def __init__(self, layer: nn.Linear):
        super().__init__()
        weight, scales = _rounded(layer.weight.detach())
        self.weight, self.scales = weight.T.contiguous(), scales[:, 0]
        self.bias = layer.bias.detach().clone()

    def forward(self, inputs: Tensor) -> Tensor:
        rounded, scales = _rounded(inputs.flatten(0, -2))
        outputs = torch._int_mm(rounded, self.weight) * scales
        return torch.addcmul(self.bias, outputs, self.scales, out=outputs).view(
            *inputs.shape[:-1], -1
        )


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    scales = largest.clamp(min=1e-8) / _LARGEST
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


def quantize_linear_layers(module: nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is nn.Linear and child.bias is not None:
            if min(child.weight.shape) >= _NARROWEST:
                setattr(module, name, Int8Linear(child))
        else:
            quantize_linear_layers(child)
