"""Test tones, and how loud each of them is in a recording."""

import io
import struct
import wave

import numpy as np

from engine_runtime.audio.render import RATE, WavWriter
from engine_runtime.play.sound.system import AudioSystem

AMPLITUDE = 0.2


def tone(*hertz, seconds=1.0, rate=RATE):
    time = np.arange(round(seconds * rate)) / rate
    return sum(AMPLITUDE * np.sin(2 * np.pi * frequency * time) for frequency in hertz)


def wav_bytes(samples, rate=RATE):
    """From (frames,) or (frames, channels)."""
    frames, file = np.reshape(samples, (len(samples), -1)), io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((frames.shape[1], 2, rate, 0, "NONE", ""))
        writer.writeframes(np.rint(frames * 32767).astype("<i2").tobytes())
    return file.getvalue()


def wav(body, *, encoding=1, bits=16, extensible=False, size=None):
    """Mono at 48 kHz, with an odd chunk before its layout."""
    block = bits // 8
    layout = struct.pack(
        "<HHIIHH", 0xFFFE if extensible else encoding, 1, 48000, 48000 * block, block, bits
    )
    layout += struct.pack("<HHIH14x", 22, bits, 0, encoding) if extensible else b""
    chunks = b"LIST\x03\0\0\0abc\0fmt " + struct.pack("<I", len(layout)) + layout
    chunks += b"data" + struct.pack("<I", size or len(body)) + body
    return b"RIFF" + struct.pack("<I", len(chunks) + 4) + b"WAVE" + chunks


def tone_file(path, *hertz, seconds=1.0, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav_bytes(tone(*hertz, seconds=seconds, rate=rate), rate))
    return str(path)


def read_wav(data):
    """(frames, channels), and the rate."""
    with wave.open(io.BytesIO(data)) as reader:
        whole = np.frombuffer(reader.readframes(reader.getnframes()), "<i2")
        return whole.reshape(-1, reader.getnchannels()) / 32767, reader.getframerate()


def gain_of(samples, hertz, start, end, rate=RATE):
    """For each channel, a tone's amplitude between two times, as a share of `tone`'s."""
    part = samples[round(start * rate) : round(end * rate)]
    window = np.hanning(len(part))
    probe = window * np.exp(-2j * np.pi * hertz * np.arange(len(part)) / rate)
    return 2 * np.abs(probe @ part) / window.sum() / AMPLITUDE


def no_decoder(_data, _header):
    raise AssertionError("plain WAV needs no decoder")


def record(game, seconds, each_tick=lambda _time: None, decoder=no_decoder):
    """Play on, and give what was heard. `each_tick` gets the time and may give held actions."""
    system, file = game.system(AudioSystem), io.BytesIO()
    recorder = WavWriter(file, system.mixer.files, decoder)
    system.outputs.append(recorder.follow)
    for tick in range(round(seconds * 60)):
        game.tick(each_tick(tick / 60) or ())
    system.outputs.remove(recorder.follow)
    recorder.close()
    return read_wav(file.getvalue())[0]
