"""Fits the linear map from a stored vector to its style: styles.py FOLDER SOUND_VECTORS OUTPUT

FOLDER holds `music/` and musicnn's wheel. The output is little-endian f32: a row of 32 weights for
each dimension of the vector, and a last row that is added.
"""

import re
import sys
from pathlib import Path

import numpy as np

from pieces import Vectors, measure
from teacher import Teacher

STYLES = 32
# A few hundred tracks are little to fit 192 weights on, so the fit is held back hard.
RIDGE = 6.0
# The widest style's standard deviation, which leaves room for 4.5 of them in a byte.
WIDEST_SPREAD = 28.0
SMALLEST_BYTES = 500_000
# Faster renderings of another track, and weather.
NO_SONG = re.compile(r"[-_](f|fast)$|^(rain|wind)|ambien|_atmo", re.IGNORECASE)


def tracks(folder: Path) -> list[Path]:
    audio = (path for path in sorted(folder.rglob("*")) if path.suffix in (".ogg", ".mp3", ".wav"))
    return [p for p in audio if not p.is_symlink() and p.stat().st_size > SMALLEST_BYTES and not NO_SONG.search(p.stem)]


def evened(rows: np.ndarray, power: float) -> np.ndarray:
    """The principal components, with their spreads raised to `power` so that the widest do not rule."""
    scores, spreads, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    rows = (scores * spreads**power)[:, :48]
    return rows / np.sqrt((rows**2).sum(axis=1).mean())


def fit(vectors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    centred = directions - directions.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + RIDGE * np.eye(centred.shape[1]), centred.T @ targets)
    weights = weights @ np.linalg.svd(centred @ weights, full_matrices=False)[2][:STYLES].T
    weights *= WIDEST_SPREAD / (centred @ weights).std(axis=0).max()
    return np.vstack([weights, -directions.mean(axis=0) @ weights])


def main(folder: Path, program: Path, output: Path) -> None:
    (wheel,) = folder.glob("musicnn-*.whl")
    teacher, analysis, cache = Teacher(wheel), Vectors(program), folder / "cache"
    cache.mkdir(exist_ok=True)
    measured = [rows for path in tracks(folder / "music") if (rows := measure(path, analysis, teacher, cache))]
    vectors, embeddings = (np.array(column, float) for column in zip(*sum(measured, [])))
    targets = np.hstack([evened(embeddings, 0.75), evened(np.sqrt(teacher.tags(embeddings)), 0.6)])
    fit(vectors, targets).astype("<f4").tofile(output)
    print(f"Fitted {output} on {len(vectors)} pieces of {len(measured)} tracks.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
