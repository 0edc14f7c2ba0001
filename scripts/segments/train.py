"""Trains one of the segmenter's networks: train.py talk|timbre|cut TRAIN_TABLE TEST_TABLE MODEL

The tables come from examples/train_segments. The shapes are those of src/analysis/segments/network.rs.
"""

import sys
from pathlib import Path

import numpy as np
from network import F32, Layer, Network, sigmoid

BLOCK_FRAMES, TEXTURES, TIMBRE_STATISTICS, CONTRASTS, TALK_SCORES = 12, 40, 116, 145, 4
random = np.random.default_rng(1)


class Blocks:
    def __init__(self, path: str) -> None:
        rows = np.fromfile(path, "<f4").reshape(-1, 3 + BLOCK_FRAMES * TEXTURES + TIMBRE_STATISTICS)
        self.programme, self.item, self.label = rows[:, :3].T.copy()
        self.textures, self.timbre = rows[:, 3:-TIMBRE_STATISTICS], rows[:, -TIMBRE_STATISTICS:]

    def runs(self, count: int, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Random runs of textures, and each block's labels for itself and the blocks before it."""
        blocks = random.integers(TALK_SCORES, len(self.label) - length, (count, 1)) + np.arange(length)
        labels = self.label[blocks[:, :, None] - np.arange(TALK_SCORES)]
        labels[:, np.arange(length)[:, None] < np.arange(TALK_SCORES)] = -1
        return self.textures[blocks].reshape(count, -1, TEXTURES), labels


def talk(train: Blocks, test: Blocks) -> Network:
    shapes = [(TEXTURES, 32, 4, 2), (32, 48, 4, 2), (48, 48, 4, 3), (48, 48, 7, 1), (48, TALK_SCORES, 1, 1)]
    network = Network([Layer(a, b, random, *window) for a, b, *window in shapes], train.runs(500, 4)[0])

    def batch():
        x, labels = train.runs(24, 24)
        # Each run's textures are scaled and shifted a little, as another codec or studio would.
        jitter = random.normal(0, 0.1, (2, len(x), 1, TEXTURES)).astype(F32)
        x = x * (1 + jitter[0]) + jitter[1] / network.scale
        return x, lambda odds: (sigmoid(odds) - labels) * (labels >= 0) / labels.size

    network.train(14000, batch, rate=3e-3, decay=0.1)
    for name, blocks in (("training", train), ("held-back", test)):
        x, labels = blocks.runs(300, 60)
        right, labels = (network.forward(x)[:, 8:, -1] > 0) == labels[:, 8:, -1], labels[:, 8:, -1]
        print(f"{name} blocks called right: music {right[labels == 0].mean():.3f}, talk {right[labels == 1].mean():.3f}")
    return network


def timbre(train: Blocks, test: Blocks) -> Network:
    """A block must pick a block of its own song, up to 40 s away, from those of its programme."""
    temperature, pairs = 0.15, 64
    network = Network([Layer(TIMBRE_STATISTICS, 64, random), Layer(64, 32, random)], train.timbre[::20])

    def draw(blocks: Blocks) -> tuple[np.ndarray, np.ndarray]:
        start = random.integers(72, len(blocks.label) - 2072, (8, 1))
        first = start + random.integers(0, 2000, (8, pairs))
        song = lambda places: blocks.programme[places] * 1000 + blocks.item[places]
        second = first
        for _ in range(3):
            other = first + random.integers(-72, 72, first.shape)
            second = np.where(song(other) == song(first), other, second)
        rivals = (song(first)[:, :, None] != song(first)[:, None]) | np.eye(pairs, dtype=bool)
        return blocks.timbre[np.hstack([first, second])], rivals

    def choose(vectors: np.ndarray, rivals: np.ndarray):
        lengths = np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-6
        units = vectors / lengths
        odds = np.exp(units[:, :pairs] @ units[:, pairs:].mT / temperature) * rivals
        return odds / odds.sum(axis=2, keepdims=True), units, lengths

    def gradient(vectors: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        shares, units, lengths = choose(vectors, rivals)
        error = (shares - np.eye(pairs, dtype=F32)) / pairs
        pull = np.hstack([error @ units[:, pairs:], error.mT @ units[:, :pairs]])
        return (pull - units * (pull * units).sum(axis=2, keepdims=True)) / lengths

    def batch():
        x, rivals = draw(train)
        return x, lambda vectors: gradient(vectors, rivals)

    network.train(5000, batch, rate=3e-3, decay=0.1)
    for name, blocks in (("training", train), ("held-back", test)):
        shares = [choose(network.forward(x), rivals)[0] for x, rivals in (draw(blocks) for _ in range(30))]
        print(f"{name} blocks that pick their song: {(np.argmax(shares, axis=3) == np.arange(pairs)).mean():.3f}")
    return network


class Cuts:
    def __init__(self, path: str) -> None:
        rows = np.fromfile(path, "<f4").reshape(-1, 4 + CONTRASTS)
        # A place 1 to 2.2 s from a cut is neither right nor wrong.
        rows = rows[(rows[:, 0] < 1) | (rows[:, 0] > 2.2)]
        away, self.weight, self.after, self.between_songs = rows[:, :4].T.copy()
        self.label, self.contrasts = away < 1, rows[:, None, 4:]


def cut(train: Cuts, test: Cuts) -> Network:
    network = Network([Layer(CONTRASTS, 64, random), Layer(64, 32, random), Layer(32, 1, random)], train.contrasts[::10])
    # Cuts are rare, so they weigh more in training; the bias is put right afterwards.
    boost = 8
    weights = np.where(train.label, boost, train.weight).astype(F32)
    # There are few songs to learn from, so strong noise is needed. Some is shared by all the
    # contrasts of one view, since unseen music may be nearer to itself or further.
    noise = random.normal(0, 0.5, (20000, 1, CONTRASTS))
    for view in (slice(0, 40), slice(40, 80), slice(80, 89), slice(89, 98), slice(98, 107)):
        noise[:, :, view] += random.normal(0, 0.25, (len(noise), 1, 1))
    noise = noise.astype(F32) / network.scale

    def batch():
        rows = random.integers(0, len(weights), 512)
        x = train.contrasts[rows] + noise[random.integers(len(noise) - 512) :][:512]
        labels, weight = train.label[rows, None, None], weights[rows, None, None]
        return x, lambda odds: (sigmoid(odds) - labels) * weight / 512

    network.train(12000, batch, rate=2e-3, decay=0.6)
    network.layers[-1].bias -= np.log(boost)
    for name, cuts in (("training", train), ("held-back", test)):
        precisions = []
        for after in (4, 14, 40, 96):
            rows = np.flatnonzero((cuts.after == after) & (~cuts.label | (cuts.between_songs > 0)))
            rows = rows[np.argsort(-network.forward(cuts.contrasts[rows]).ravel())]
            precision = np.cumsum(cuts.label[rows]) / np.cumsum(cuts.weight[rows])
            precisions.append(f"{precision[cuts.label[rows]].mean():.3f}")
        print(f"{name} cuts between songs, average precision after 2, 8, 22 and 53 s:", *precisions)
    return network


if __name__ == "__main__":
    name, train_table, test_table, model = sys.argv[1:]
    fit, table = {"talk": (talk, Blocks), "timbre": (timbre, Blocks), "cut": (cut, Cuts)}[name]
    fit(table(train_table), table(test_table)).save(Path(model))
