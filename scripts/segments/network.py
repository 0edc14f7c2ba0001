"""A stack of causal convolutions along time, trained by AdamW. A dense layer has a width of one."""

from pathlib import Path

import numpy as np

F32 = np.float32


class Layer:
    def __init__(self, inputs: int, outputs: int, random, width: int = 1, stride: int = 1) -> None:
        self.width, self.stride = width, stride
        self.weights = random.normal(0, (1.5 / (width * inputs)) ** 0.5, (width * inputs, outputs)).astype(F32)
        self.bias = np.zeros(outputs, F32)

    def forward(self, x: np.ndarray) -> np.ndarray:
        """`x` is (batch, time, inputs). Before its start come zeros, as in a new stream."""
        self.input = x
        if self.width > 1:
            padded = np.pad(x, ((0, 0), (self.width - self.stride, 0), (0, 0))).reshape(len(x), -1)
            windows = np.lib.stride_tricks.sliding_window_view(padded, len(self.weights), axis=1)
            x = windows[:, :: self.stride * x.shape[2]]
        self.windows = x.reshape(-1, len(self.weights))
        return (self.windows @ self.weights + self.bias).reshape(*x.shape[:2], -1)

    def gradients(self, error: np.ndarray) -> list[np.ndarray]:
        error = error.reshape(-1, len(self.bias))
        return [self.windows.T @ error, error.sum(axis=0)]

    def backward(self, error: np.ndarray) -> np.ndarray:
        batch, time, inputs = self.input.shape
        taps = (error.reshape(-1, len(self.bias)) @ self.weights.T).reshape(batch, -1, self.width, inputs)
        lead = self.width - self.stride
        padded = np.zeros((batch, lead + time, inputs), F32)
        for tap in range(self.width):
            padded[:, tap : tap + time : self.stride] += taps[:, :, tap]
        return padded[:, lead:]


class Network:
    """Rectifies between layers. Inputs are standardised, which `save` folds into the first layer."""

    def __init__(self, layers: list[Layer], sample: np.ndarray) -> None:
        self.layers = layers
        sample = sample.reshape(-1, sample.shape[-1]).astype(float)
        # A convolution starts on zeros, which must mean the same with and without the folding.
        self.mean = (sample.mean(axis=0) * (layers[0].width == 1)).astype(F32)
        self.scale = (1 / (sample.std(axis=0) + 1e-3)).astype(F32)

    def forward(self, x: np.ndarray) -> np.ndarray:
        x = (x - self.mean) * self.scale
        for layer in self.layers[:-1]:
            x = np.maximum(layer.forward(x), 0)
        return self.layers[-1].forward(x)

    def train(self, steps: int, batch, rate: float, decay: float) -> None:
        """`batch()` gives inputs, and a function from the outputs to the loss's gradient."""
        values = [value for layer in self.layers for value in (layer.weights, layer.bias)]
        means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
        for step in range(steps):
            x, loss_gradient = batch()
            error, gradients = loss_gradient(self.forward(x)).astype(F32), []
            for layer in reversed(self.layers):
                gradients[:0] = layer.gradients(error)
                if layer is not self.layers[0]:
                    error = layer.backward(error) * (layer.input > 0)
            size = rate * min((step + 1) / 200, 1 - step / steps)
            for value, gradient, mean, square in zip(values, gradients, means, squares):
                # The offsets keep a dead unit's numbers from becoming denormal, which is slow.
                mean += 0.1 * (gradient + 1e-20 - mean)
                square += 0.01 * (gradient * gradient + 1e-20 - square)
                value -= size * (mean / (np.sqrt(square) + 1e-8) + decay * (value.ndim > 1) * value)

    def save(self, path: Path) -> None:
        first, *others = self.layers
        weights = first.weights * np.tile(self.scale, first.width)[:, None]
        parts = [first.bias - np.tile(self.mean, first.width) @ weights, weights]
        parts += [value for layer in others for value in (layer.bias, layer.weights)]
        path.write_bytes(b"".join(part.astype("<f4").tobytes() for part in parts))


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)
