"""Computes in fp32 from weights that stay in bf16, for processors that have no bf16.

Widening loses nothing, so the results are those of an fp32 model, in half its memory.
"""

from torch import Tensor, nn


class _WidenedLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight.float(), self.bias)


def widen(model: nn.Module) -> None:
    """Linear weights, which are nearly all of a model, are widened only while they are used."""
    for module in model.modules():
        is_linear = type(module) is nn.Linear
        if is_linear:
            module.__class__ = _WidenedLinear
        for name, parameter in module.named_parameters(recurse=False):
            if not (is_linear and name == "weight"):
                parameter.data = parameter.data.float()
