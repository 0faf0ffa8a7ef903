import json
import subprocess
import sys
import wave

import bpy  # noqa: F401  aud exists only once bpy has been imported.
import aud
import numpy as np
import pytest

from tests.support.full_disk import room_for
from tests.support.outside import run_fieldwalk
from tests.support.sound import gain_of, read_wav, tone, tone_file, wav_bytes

EVERYWHERE = {"kind": "sphere", "center": [0, 0, 0], "radius": 100}


@pytest.fixture
def arguments(tmp_path):
    def write(*urls, gain=1, **script):
        audio = {
            "sounds": {url: {"id": url, "bus": "sfx", "url": url, "gain": gain} for url in urls},
            "zones": [{"id": url, "sound": url, "shape": EVERYWHERE} for url in urls],
        }
        level = {"format": "fieldwalk-level", "version": 1, "audio": audio}
        (tmp_path / "level.json").write_text(json.dumps(level))
        (tmp_path / "wait.json").write_text(json.dumps({"seed": 1, "ticks": 90} | script))
        return "play", tmp_path, "--script", tmp_path / "wait.json", "--audio", tmp_path / "out.wav"

    tone_file(tmp_path / "a.wav", 300)
    return write


def heard(folder):
    return read_wav((folder / "out.wav").read_bytes())[0]


def test_plain_wav_is_rendered_without_blender_and_clipping_is_told(arguments, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "fieldwalk", *arguments("a.wav", gain=10)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert "bpy" not in imported
    assert "The mix clips, by 6.0 dB" in done.stderr
    assert heard(tmp_path).shape == (72000, 2)


def test_flac_is_decoded_and_a_missing_file_is_named_once(arguments, tmp_path):
    flac = aud.FORMAT_S16, aud.CONTAINER_FLAC, aud.CODEC_FLAC
    aud.Sound.buffer(np.float32(tone(500)[:, None]), 48000).write(
        str(tmp_path / "b.flac"), 48000, 1, *flac
    )
    done = run_fieldwalk(*arguments("a.wav", "b.flac", "gone.wav"))
    assert (done.returncode, done.stderr.count("gone.wav")) == (0, 1)
    for hertz in (300, 500):
        assert gain_of(heard(tmp_path), hertz, 1.1, 1.5) == pytest.approx(1 / 3, abs=0.005)


def test_a_level_with_no_sounds_gives_silence_and_says_so(arguments, tmp_path):
    assert "no sounds" in run_fieldwalk(*arguments()).stderr
    assert np.array_equal(heard(tmp_path), np.zeros((72000, 2)))


@pytest.mark.parametrize("script", [{"expect": [{"id": "a", "read": "zone:typo"}]}, {"dt": 3600}])
def test_a_refused_script_leaves_the_old_file(arguments, tmp_path, script):
    (tmp_path / "out.wav").write_bytes(b"old")
    assert run_fieldwalk(*arguments("a.wav", **script)).returncode == 2
    assert (tmp_path / "out.wav").read_bytes() == b"old"


def test_only_a_recording_of_ours_is_replaced(arguments, tmp_path):
    out = tmp_path / "out.wav"

    def written(channels, rate, frames=72000):
        with wave.open(str(out), "wb") as file:
            file.setparams((channels, 2, rate, 0, "NONE", ""))
            file.writeframes(b"\1\2" * channels * frames)
        return out.read_bytes()

    written(2, 48000)  # As release 1 did.
    assert run_fieldwalk(*arguments("a.wav")).returncode == 0
    ours = out.read_bytes()
    assert ours.endswith(b"Fieldwalk\0") and int.from_bytes(ours[4:8], "little") == len(ours) - 8
    assert run_fieldwalk(*arguments("a.wav", ticks=30)).returncode == 0
    assert len(heard(tmp_path)) == 24000
    others = written(1, 22050), written(2, 44100), written(2, 48000, 400), written(2, 48000, 72001)
    for theirs in (*others, ours.replace(b"Fieldwalk", b"An editor")):
        out.write_bytes(theirs)
        done = run_fieldwalk(*arguments("a.wav"))
        assert "out.wav: This file is not a WAV file that Fieldwalk recorded" in done.stderr
        assert (done.returncode, out.read_bytes()) == (2, theirs)


def test_an_unmarked_file_of_whole_seconds_must_sound_the_same(arguments, tmp_path):
    out, command = tmp_path / "out.wav", arguments("a.wav", ticks=60)
    out.write_bytes(theirs := wav_bytes(np.stack([tone(700), tone(900)], axis=1)))
    assert "not a WAV file that Fieldwalk recorded" in run_fieldwalk(*command).stderr
    assert out.read_bytes() == theirs
    out.unlink()
    run_fieldwalk(*command)
    ours = out.read_bytes()
    with wave.open(str(out), "wb") as file:  # As release 1 did.
        file.setparams((2, 2, 48000, 0, "NONE", ""))
        file.writeframes(ours[44 : 44 + 4 * 48000])
    assert (run_fieldwalk(*command).returncode, out.read_bytes()) == (0, ours)


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_sound_of_the_level_is_never_replaced(arguments, tmp_path, is_marked):
    out = tmp_path / "out.wav"
    if is_marked:
        run_fieldwalk(*arguments("a.wav"))
    else:
        out.write_bytes(wav_bytes(np.stack([tone(700, seconds=1.5)] * 2, axis=1)))
    before, done = out.read_bytes(), run_fieldwalk(*arguments("gone.wav", "out.wav"))
    assert 'This file is the level\'s sound "out.wav"' in done.stderr
    assert (done.returncode, out.read_bytes()) == (2, before)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file sizes")
def test_a_full_disk_is_one_error_and_leaves_the_old_recording(arguments, tmp_path):
    command = arguments("a.wav")
    run_fieldwalk(*command)
    before = (tmp_path / "out.wav").read_bytes()
    with room_for(100_000):
        done = run_fieldwalk(*command)
    assert done.stderr.endswith("Free some space.\n") and done.stderr.count("Error") == 1
    assert (done.returncode, (tmp_path / "out.wav").read_bytes()) == (2, before)
