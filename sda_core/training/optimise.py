"""Minimising a smooth loss over one vector of parameters, by SciPy's L-BFGS-B."""

import math
from collections.abc import Callable, Sequence

import torch
from scipy.optimize import Bounds, OptimizeResult, minimize
from torch import Tensor

from sda_core.choices.values.cells import Floats

LossAndGradient = Callable[[Tensor], tuple[float, Tensor]]


def minimise(
    loss_and_gradient: LossAndGradient,
    start: Tensor,
    *,
    max_iter: int,
    tol: float,
    gradient_tol: float = 1e-5,
    memory: int = 30,
    bounds: tuple[Tensor | float, Tensor | float] = (-math.inf, math.inf),
    on_step: Callable[[float], None] = lambda _: None,
) -> tuple[Tensor, bool]:
    """The best parameters, in double precision, and whether the search converged.

    It has converged once a step gains less than `tol` times the loss (or times one, if that is
    more), or no entry of the gradient exceeds `gradient_tol`. `on_step` is told each step's loss.
    """

    def in_numpy(at: Floats) -> tuple[float, Floats]:
        loss, gradient = loss_and_gradient(torch.tensor(at))
        return loss, gradient.numpy()

    def stepped(intermediate_result: OptimizeResult) -> None:
        on_step(float(intermediate_result.fun))

    best = minimize(
        in_numpy,
        start.double().numpy(),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(*(torch.as_tensor(bound).numpy() for bound in bounds)),
        callback=stepped,
        options={"maxiter": max_iter, "ftol": tol, "gtol": gradient_tol, "maxcor": memory},
    )
    return torch.tensor(best.x), bool(best.success)


def with_gradient(loss: Callable[[Tensor], Tensor]) -> LossAndGradient:
    def loss_and_gradient(at: Tensor) -> tuple[float, Tensor]:
        value = loss(at.requires_grad_())
        return float(value.detach()), torch.autograd.grad(value, at)[0]

    return loss_and_gradient


def flattened(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten() for tensor in tensors])


def unflattened(vector: Tensor, like: Sequence[Tensor]) -> list[Tensor]:
    pieces = vector.split([tensor.numel() for tensor in like])
    return [piece.view(tensor.shape) for piece, tensor in zip(pieces, like, strict=True)]
