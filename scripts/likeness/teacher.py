"""MSD_musicnn, the music tagger of Pons and Serra (ISC licence), run in NumPy.

Its weights come from the `musicnn` wheel, which is only read: it needs a TensorFlow of 2019 to run.
"""

import zipfile
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

RATE, WINDOW, HOP, BANDS = 16000, 512, 256, 96
PATCH_FRAMES = 187


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def fields(message: bytes):
    """The numbered fields of a protocol buffer."""
    at = 0
    while at < len(message):
        tag, at = varint(message, at)
        value, after = varint(message, at) if tag & 7 != 5 else (None, at + 4)
        if tag & 7 == 2:
            value, after = message[after : after + value], after + value
        at = after
        yield tag >> 3, value


def checkpoint(index: bytes, data: bytes) -> dict[str, np.ndarray]:
    """The index is one block of sorted keys, each sharing a prefix with the one before."""
    tensors, key, at = {}, b"", 0
    while True:
        shared, at = varint(index, at)
        rest, at = varint(index, at)
        length, at = varint(index, at)
        if tensors and rest == 0:
            return tensors
        key = key[:shared] + index[at : at + rest]
        entry = dict(fields(index[at + rest : at + rest + length]))
        at += rest + length
        if key:
            shape = [dict(fields(size))[1] for _, size in fields(entry.get(2, b""))]
            tensors[key.decode()] = np.frombuffer(data, "<f4", entry[5] // 4, entry.get(4, 0)).reshape(shape)


def mel_filters() -> np.ndarray:
    """Slaney's scale: linear up to 1 kHz, logarithmic above, and triangles of equal area."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    hz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = [np.interp(hz, edges[k : k + 3], [0, 2 / (edges[k + 2] - edges[k]), 0]) for k in range(BANDS)]
    return np.array(triangles, np.float32).T


class Teacher:
    def __init__(self, wheel: Path) -> None:
        with zipfile.ZipFile(wheel) as files:
            read = lambda name: files.read(f"musicnn/MSD_musicnn/{name}")
            self.weights = checkpoint(read(".index"), read(".data-00000-of-00001"))
        self.filters = mel_filters()

    def embed(self, samples: np.ndarray, patches: int) -> np.ndarray:
        """The last hidden layer, averaged over patches of 3 s that are spread over the samples."""
        frames = sliding_window_view(samples, WINDOW)[::HOP] * np.hanning(WINDOW + 1)[:-1].astype(np.float32)
        mel = np.log10(1e4 * (np.abs(np.fft.rfft(frames)) ** 2 @ self.filters) + 1).astype(np.float32)
        starts = np.linspace(0, len(mel) - PATCH_FRAMES, patches).astype(int)
        return np.mean([self.patch(mel[start : start + PATCH_FRAMES]) for start in starts], axis=0)

    def tags(self, embeddings: np.ndarray) -> np.ndarray:
        """The chance of each of its 50 tags, such as "rock" or "chillout"."""
        return 1 / (1 + np.exp(-embeddings @ self.weights["dense_1/kernel"] - self.weights["dense_1/bias"]))

    def patch(self, mel: np.ndarray) -> np.ndarray:
        mel = self.normalise(0, mel)
        front = np.hstack([self.convolve(layer, mel) for layer in range(5)])
        first = self.convolve(5, front)
        second = self.convolve(6, first) + first
        third = self.convolve(7, second) + second
        hidden = np.hstack([front, first, second, third])
        pooled = self.normalise(9, np.stack([hidden.max(axis=0), hidden.mean(axis=0)], axis=1).ravel())
        return self.normalise(10, np.maximum(pooled @ self.weights["dense/kernel"] + self.weights["dense/bias"], 0))

    def convolve(self, layer: int, image: np.ndarray) -> np.ndarray:
        """A convolution that keeps the length in time, then ReLU, normalisation and the maximum over bands."""
        kernel, bias = (self.tensor("conv2d", layer, part) for part in ("kernel", "bias"))
        frames, bands, _, filters = kernel.shape
        padded = np.pad(image, [((frames - 1) // 2, frames // 2), (0, 0)])
        windows = sliding_window_view(padded, (frames, bands)).reshape(-1, frames * bands)
        sums = (windows @ kernel.reshape(-1, filters)).reshape(len(image), -1, filters)
        # What follows the sums only rises or only falls, so the maximum is at one of their ends.
        ends = [self.normalise(layer + 1, np.maximum(end + bias, 0)) for end in (sums.min(axis=1), sums.max(axis=1))]
        return np.maximum(*ends)

    def normalise(self, layer: int, values: np.ndarray) -> np.ndarray:
        parts = ("moving_mean", "moving_variance", "gamma", "beta")
        mean, variance, gain, offset = (self.tensor("batch_normalization", layer, part) for part in parts)
        return (values - mean) / np.sqrt(variance + 1e-3) * gain + offset

    def tensor(self, kind: str, layer: int, part: str) -> np.ndarray:
        return self.weights[f"{kind}_{layer}/{part}" if layer else f"{kind}/{part}"]
