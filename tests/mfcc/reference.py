"""Prints reference.txt: librosa's MFCCs of the signal that main.rs also makes, a frame to a line."""

import librosa
import numpy as np

RATE, SIZE, FRAMES = 44100, 2048, 6

n = np.arange(SIZE * FRAMES)
time = n / RATE
noise = (n * n * 2654435761 % 2**32) / 2**32 - 0.5
chirp = np.sin(2 * np.pi * (100 + 12000 * time) * time)
signal = 0.3 * np.sin(2 * np.pi * 220 * time) + 0.2 * chirp + 0.1 * time * noise

mel = librosa.feature.melspectrogram(
    y=signal, sr=RATE, n_fft=SIZE, hop_length=SIZE, center=False,
    n_mels=40, fmin=40, fmax=8000, htk=True, norm=None)
# tunewatch scales a spectrum to sum to the mean square, and takes natural logarithms.
log_mel = np.log(mel * 16 / 3 / SIZE**2 + 1e-12)
for frame in librosa.feature.mfcc(S=log_mel, n_mfcc=24, norm="ortho").T:
    print(*(f"{value:.4f}" for value in frame))
