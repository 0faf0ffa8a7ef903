"""Blender's real output, captured by OpenAL Soft's file writer, against the offline render."""

import json
import struct

import numpy as np
import pytest

from fieldwalk.tasks.play import play
from tests.support.sound import gain_of, read_wav, tone, tone_file, wav_bytes

pytestmark = pytest.mark.window

TONES = (200, 300, 500, 700, 1100, 1700, 4000)
WINDOW_SECONDS = 0.05


def steady_gains(samples, rate):
    """(tones, ears). The median passes over the drop-outs of a machine that is busy drawing."""
    starts = np.arange(0, len(samples) / rate - WINDOW_SECONDS, WINDOW_SECONDS)
    gains = [[gain_of(samples, hz, t, t + WINDOW_SECONDS, rate) for hz in TONES] for t in starts]
    return np.median(gains, axis=0)


def test_the_speakers_agree_with_the_offline_render(in_blender, job):
    tone_file(job / "Wind.wav", 300)
    (job / "Sea.wav").write_bytes(wav_bytes(np.column_stack([tone(500), tone(700)])))
    tone_file(job / "Radio.wav", 200, 4000, rate=44100)
    tone_file(job / "Mill.wav", 1100, rate=22050)
    tone_file(job / "Bell.wav", 1700, seconds=20)
    settings = "[general]\ndrivers=wave\nsample-type=int16\nchannels=stereo\nfrequency=48000\n"
    (job / "alsoft.conf").write_text(f"{settings}[wave]\nfile={job / 'capture.wav'}\n")
    in_blender("audio", audio="OpenAL", environment={"ALSOFT_CONF": str(job / "alsoft.conf")})

    capture, marks = (
        (job / "capture.wav").read_bytes(),
        json.loads((job / "marks.json").read_text()),
    )
    (rate,), first = struct.unpack_from("<I", capture, 24), capture.index(b"data") + 8
    samples = np.frombuffer(capture, "<i2", (len(capture) - first) // 4 * 2, first).reshape(-1, 2)
    heard = {
        name: samples[(start - first) // 4 : (end - first) // 4] / 32767
        for name, (start, end) in marks.items()
    }
    for name in ("paused", "left", "disabled"):
        assert np.abs(heard[name]).max(initial=0) < 0.001, name
    assert steady_gains(heard["preview"], rate)[5] == pytest.approx(0.5, abs=0.03)
    assert steady_gains(heard["audition"], rate)[1] == pytest.approx(0.5, abs=0.03)

    (job / "wait.json").write_text(json.dumps({"seed": 1, "ticks": 60}))
    for name, sounding in [("behind", 10), ("beside", 10), ("ducked", 12)]:
        offline = job / f"{name}.wav"
        play(job / "level.blend", job / "wait.json", audio=offline, load=job / f"{name}.json")
        wanted, got = steady_gains(*read_wav(offline.read_bytes())), steady_gains(heard[name], rate)
        audible = wanted > 0.01
        difference = np.abs(20 * np.log10(got[audible] / wanted[audible])).max()
        print(f"{name}: {audible.sum()} levels, at most {difference:.2f} dB apart")
        assert audible.sum() == sounding, (name, wanted)
        assert difference < 1, (name, got, wanted)
        assert got[~audible].max() < 0.02, (name, got, wanted)
