"""WAV files, written by Python's own module."""

import io
import wave

import numpy as np


def wav(samples, width=2, rate=16000):
    """`samples` are [frames, channels], on the scale of int16."""
    words = (samples.astype("<i4") << 16).reshape(-1, 1).view(np.uint8)[:, 4 - width :]
    stream = io.BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((samples.shape[1], width, rate, 0, "NONE", ""))
        file.writeframes((words ^ 128 if width == 1 else words).tobytes())
    return stream.getvalue()
