"""A small neural network that scores windows, and the steps by which it learns."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

Layers = Sequence[np.ndarray]
"""A matrix for each layer, whose last row is the bias."""
DIGITS, MARKS = slice(0, 10), slice(10, None)  # of the scores of "ink"


@cache
def shipped(name: str) -> Layers:
    """Return a network of scripts/build_field_reader.py: "lines", "reader" or "ink"."""
    with files(__package__).joinpath(f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return [layer.astype(np.float32) for layer in stored.values()]


def forward(layers: Layers, X: np.ndarray) -> list[np.ndarray]:
    """Return the input, the rectified output of each hidden layer, and the scores."""
    outputs = [X]
    for layer in layers:
        output = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(output if layer is layers[-1] else np.maximum(output, 0, out=output))
    return outputs


class Learner:
    """Adam, from Kingma and Ba, "Adam: a method for stochastic optimization"."""

    def __init__(self, layers: Layers) -> None:
        self.layers = [layer.astype(np.float32) for layer in layers]
        self._moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
        self._steps = 0

    def step(self, outputs: list[np.ndarray], error: np.ndarray, rate: float) -> None:
        """Descend, given what `forward` returned and the loss's gradient in the scores."""
        self._steps += 1
        rate *= (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        rows = np.flatnonzero(np.abs(error).max(axis=1) > 1e-3)  # most windows are plainly nothing
        error = error[rows].astype(np.float32)
        for depth in reversed(range(len(self.layers))):
            layer, (mean, square) = self.layers[depth], self._moments[depth]
            below = outputs[depth][rows]
            gradient = np.vstack([below.T @ error, error.sum(axis=0)])
            if depth:
                error = (error @ layer[:-1].T) * (below > 0)
            # The small terms keep an idle unit's moments from becoming denormal, which is slow.
            mean += 0.1 * (gradient + 1e-12 - mean)
            square += 0.01 * (gradient * gradient + 1e-8 - square)
            layer -= rate * mean / np.sqrt(square)
