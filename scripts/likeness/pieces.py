"""Cuts music into pieces, and gives each its stored vector and the teacher's embedding."""

import hashlib
import subprocess
from pathlib import Path

import numpy as np

from teacher import RATE, Teacher

DIMENSIONS = 192
PIECE = round(15.2 * RATE)
# A track also stands for slower and faster music of its kind.
SPEEDS = (1.0, 1.0, 0.8, 1.25)
EXCERPT_SECONDS = 90
TEACHER_PATCHES = 3
QUIETEST = 1e-3


class Vectors:
    """tunewatch's own analysis, through examples/sound_vectors.rs."""

    def __init__(self, program: Path) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def of(self, samples: np.ndarray) -> np.ndarray:
        self.process.stdin.write(np.uint32(len(samples)).tobytes() + samples.astype(np.float32).tobytes())
        self.process.stdin.flush()
        return np.frombuffer(self.process.stdout.read(DIMENSIONS), np.int8)


def decode(path: Path) -> np.ndarray:
    command = ["ffmpeg", "-v", "fatal", "-nostdin", "-t", EXCERPT_SECONDS + 10, "-i", path, "-vn"]
    command += ["-ac", 1, "-ar", RATE, "-f", "s16le", "-"]
    samples = np.frombuffer(subprocess.run(list(map(str, command)), stdout=subprocess.PIPE).stdout, "<i2")
    return samples[10 * RATE :].astype(np.float32) / 32768


def at_speed(samples: np.ndarray, speed: float) -> np.ndarray:
    spectrum = np.fft.rfft(samples[: round(PIECE * speed)])
    return np.fft.irfft(spectrum[: PIECE // 2 + 1], PIECE)


def pieces_of(track: np.ndarray) -> list[np.ndarray]:
    room = len(track) - round(PIECE * max(SPEEDS))
    if room < RATE * 10:
        return []
    # The two pieces at the true speed lie far apart.
    places = (0.33, 1.0, 0.0, 0.66)
    return [at_speed(track[int(place * room) :], speed) for place, speed in zip(places, SPEEDS)]


def measure(path: Path, vectors: Vectors, teacher: Teacher, cache: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """A vector and an embedding for every piece of one track."""
    kept = cache / f"{hashlib.sha256(path.read_bytes()).hexdigest()[:20]}.npz"
    if not kept.exists():
        # The stored vector ignores loudness and the teacher does not, so it hears all at one level.
        pieces = [piece * (0.1 / piece.std()) for piece in pieces_of(decode(path)) if piece.std() > QUIETEST]
        embeddings = [teacher.embed(piece, TEACHER_PATCHES) for piece in pieces]
        np.savez(kept, vectors=[vectors.of(piece) for piece in pieces], embeddings=embeddings)
    found = np.load(kept)
    return list(zip(found["vectors"], found["embeddings"]))
