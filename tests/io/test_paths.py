"""A path that the command reads, the functions read too."""

import tracemalloc

import numpy as np
import pytest
import tifffile
from PIL import Image

import lbpbook

from .pictures import COLOUR, GREY

STACK = np.stack([np.roll(GREY, shift, axis=1) for shift in range(6)])


def test_a_picture(tmp_path):
    Image.fromarray(COLOUR).save(path := tmp_path / "a.png")
    assert np.array_equal(lbpbook.lbp_hf(path), lbpbook.lbp_hf(GREY))
    assert np.array_equal(lbpbook.lbp_hf([str(path)] * 2), lbpbook.lbp_hf([GREY] * 2))
    for axis in (0, -1):
        expected = lbpbook.lbp_hf(COLOUR, channel_axis=-1)
        assert np.array_equal(lbpbook.lbp_hf(path, channel_axis=axis), expected)


def test_pages(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", STACK)
    assert np.array_equal(lbpbook.lbp_hf(path), lbpbook.lbp_hf(STACK))


@pytest.mark.parametrize("name", ["lbp-hf", "clbp", "vlbp"])
@pytest.mark.parametrize("value", [-9999.0, np.nan])
def test_nodata(tmp_path, name, value):
    stack = np.where(np.indices(GREY.shape)[1] < 20, value, STACK)
    tag = (42113, "s", 0, str(value), True)
    tifffile.imwrite(path := tmp_path / "a.tif", stack, extratags=[tag])
    describe = lbpbook.descriptor(name)
    assert np.array_equal(describe(path), describe(stack[..., 20:]))


def test_a_clip_for_each_channel(tmp_path):
    clip = np.stack([STACK, STACK[::-1]], axis=1)
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, clip, imagej=True, metadata={"axes": "TCYX"})
    expected = np.concatenate([lbpbook.vlbp_histogram(clip[:, k]) for k in range(2)])
    assert np.array_equal(lbpbook.vlbp_histogram(path, channel_axis=-1), expected)


@pytest.mark.parametrize("workers", [1, 2])
def test_many_files_of_mixed_sizes(tmp_path, workers):
    images = [np.roll(GREY, k)[: 12 + k % 3] for k in range(300)]
    paths = [tmp_path / f"{k}.png" for k in range(300)]
    for path, image in zip(paths, images, strict=True):
        Image.fromarray(image).save(path)
    found = lbpbook.clbp_histogram(paths, workers=workers)
    assert np.array_equal(found, [*map(lbpbook.clbp_histogram, images)])
    Image.fromarray(GREY[:2]).save(paths[200])
    with pytest.raises(ValueError, match=r"^At index 200 of the list: image of 2 ×"):
        lbpbook.lbp_hf(paths, workers=workers)
    with pytest.raises(FileNotFoundError):
        lbpbook.lbp_hf([paths[0], tmp_path / "none.png"], workers=workers)


def test_lists_of_stacks_and_masks_for_their_pages(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", STACK)
    tifffile.imwrite(short := tmp_path / "b.tif", STACK[:5])
    assert np.array_equal(lbpbook.lbp_hf([path] * 2), [lbpbook.lbp_hf(STACK)] * 2)
    masks = np.arange(GREY.shape[1]) > np.arange(6)[:, None, None] + 0 * GREY
    for mask in masks, masks[3]:
        expected = lbpbook.lbp_hf(STACK, mask=mask)
        assert np.array_equal(lbpbook.lbp_hf(path, mask=mask), expected)
    with pytest.raises(ValueError, match="mask is empty"):
        lbpbook.lbp_hf(path, mask=0 * GREY)
    with pytest.raises(ValueError, match="must agree"):
        lbpbook.lbp_hf([path, short])


def test_a_long_stack_is_not_held_whole(tmp_path):
    stack = np.zeros((200, 512, 512), np.uint8)
    tifffile.imwrite(path := tmp_path / "a.tif", stack, compression="zlib")
    lbpbook.lbp_hf(path, workers=1)
    tracemalloc.start()
    lbpbook.lbp_hf(path, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < stack.nbytes / 4
