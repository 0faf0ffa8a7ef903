import random

import numpy as np
import pytest

from engine_runtime.audio.clips import DecodedSound, decode_clip, seamless
from engine_runtime.audio.formats import read_header
from engine_runtime.errors import InputError
from tests.support.sound import no_decoder, tone, wav, wav_bytes

TONE = tone(440, seconds=0.05)


def whole(bits):
    values = np.rint(TONE * 2 ** (bits - 1)).astype("<i4") + (128 if bits == 8 else 0)
    return values.view(np.uint8).reshape(-1, 4)[:, : bits // 8].tobytes()


@pytest.mark.parametrize(
    "data",
    [
        *(wav(whole(bits), bits=bits) for bits in (8, 16, 24, 32)),
        wav(whole(24), bits=24, extensible=True),
        wav(whole(16), size=0xFFFFFFFF),
        wav(TONE.astype("<f4").tobytes(), encoding=3, bits=32),
        wav(TONE.astype("<f8").tobytes(), encoding=3, bits=64, extensible=True),
    ],
    ids=["8", "16", "24", "32", "extensible", "piped", "float", "double"],
)
def test_plain_wav_needs_no_decoder(data):
    clip = decode_clip(data, no_decoder)
    assert clip.rate == 48000
    assert clip.samples[:, 0] == pytest.approx(TONE, abs=1 / 256)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"#EXTM3U\nother.wav\n", "not a WAV, Ogg, FLAC or MP3"),
        (wav_bytes(TONE)[:30], "cut off"),
        (wav_bytes(TONE)[:-1], "cut off"),
        (wav(b""), "no sound"),
        (wav_bytes(np.zeros(1000 * 60 * 21), 1000), "over 20 minutes"),
        (wav(np.array([0, np.nan], "<f4").tobytes(), encoding=3, bits=32), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        decode_clip(data, no_decoder)


def test_damaged_wav_gives_only_clear_refusals():
    def refuse(*_):
        raise InputError("", "Not plain", "")

    rng, original, outcomes = random.Random(1), wav(whole(16), extensible=True), set()
    for _ in range(3000):
        data = bytearray(
            original[: rng.choice([rng.randrange(1, 100), len(original), len(original)])]
        )
        for _ in range(rng.randrange(4)):
            data[rng.randrange(min(84, len(data)))] = rng.choice([0, 1, 3, 255, rng.randrange(256)])
        try:
            assert (
                len(seamless(decode_clip(bytes(data), refuse)).samples)
                <= read_header(bytes(data)).frames
            )
            outcomes.add("read")
        except InputError as error:
            outcomes.add(error.cause)
    assert len(outcomes) >= 6


def clip_of(samples):
    return DecodedSound(np.float32(samples)[:, None], 48000)


@pytest.mark.parametrize(
    "samples",
    [tone(440), np.random.default_rng(1).normal(0, 0.1, 48000), np.pad(tone(440), (0, 24000))],
    ids=["tone", "noise", "beat and rest"],
)
def test_a_clean_loop_is_left_alone(samples):
    assert np.array_equal(seamless(clip_of(samples)).samples, clip_of(samples).samples)


def test_an_encoders_padding_leaves_no_gap():
    looped = np.tile(seamless(clip_of(np.pad(tone(440), (1105, 800)))).samples[:, 0], 2)
    windows = np.lib.stride_tricks.sliding_window_view(np.abs(looped), 120)
    assert windows.max(axis=1).min() > 0.15
