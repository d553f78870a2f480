import io
import struct
import wave

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin

from grader.util.metadata import metadata_of, without_metadata

PIXELS = np.random.default_rng(0).integers(256, size=(5, 9, 3), dtype=np.uint8)


def stripped(content):
    return b"".join(without_metadata(io.BytesIO(content)))


def picture(format, **options):
    Image.fromarray(PIXELS).save(content := io.BytesIO(), format, **options)
    return content.getvalue()


def jpeg():
    exif = Image.Exif()
    exif[0x010E], exif[0x0112] = "a tabby", 6
    return picture("jpeg", exif=exif, comment="tabby")


def png():
    (info := PngImagePlugin.PngInfo()).add_text("Title", "tabby")
    return picture("png", pnginfo=info)


def plain_wav():
    with wave.open(content := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(PIXELS.tobytes()[:100])
    return content.getvalue()


def wav():
    rest = plain_wav()[8:] + b"LIST" + struct.pack("<I", 9) + b"INFOtabby\0"
    return b"RIFF" + struct.pack("<I", len(rest)) + rest


FLAC = b"fLaC\0\0\0\x22" + bytes(range(34)) + b"\x84\0\0\5tabby" + b"\xff\xf8samples"
MP3 = b"ID3\3\0\0\0\0\0\5tabby" + b"\xff\xfbsamples" + b"TAGtabby".ljust(128)
TAGGED = [jpeg(), png(), wav(), FLAC, MP3]


@pytest.mark.parametrize("content", TAGGED, ids=["jpeg", "png", "wav", "flac", "mp3"])
def test_the_words_go_and_nothing_more_the_second_time(content):
    assert b"tabby" in metadata_of(io.BytesIO(content))
    assert b"tabby" not in stripped(content)
    assert stripped(stripped(content)) == stripped(content)


@pytest.mark.parametrize("content", [jpeg(), png()], ids=["jpeg", "png"])
def test_pixels_and_which_way_is_up_stay(content):
    before, after = (
        ImageOps.exif_transpose(Image.open(io.BytesIO(each))) for each in (content, stripped(content))
    )
    assert np.array_equal(before, after)


def test_samples_stay():
    assert stripped(wav()) == plain_wav()
    assert stripped(FLAC) == b"fLaC\x80\0\0\x22" + bytes(range(34)) + b"\xff\xf8samples"
    assert stripped(MP3) == b"\xff\xfbsamples"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(TAGGED), st.integers(0, 200), st.binary(max_size=6), st.booleans())
def test_a_damaged_file_never_fails_or_grows(content, at, damage, is_cut):
    content = content[:at] + damage + (b"" if is_cut else content[at + len(damage) :])
    assert len(stripped(content)) <= len(content)
