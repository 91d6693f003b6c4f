"""Masks, regions, grids and channels mean for videos what they mean for images."""

from functools import partial

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.measure import regionprops_table

import lbpbook
from lbpbook._descriptors.registry import descriptor_names

from .strategies import blobs, texture

VIDEO = texture(0, (75, 24, 28))
REGIONS = blobs(0, (24, 28), 3) * (1 + 2 * (np.indices(VIDEO.shape)[0] > 66))
FUNCTIONS = [
    lbpbook.vlbp_histogram,
    partial(lbpbook.vlbp_histogram, L=3, P=2, R=2, method="basic"),
    partial(lbpbook.vlbp_hf, P=2),
    partial(lbpbook.lbp_top_histogram, R=(2, 1, 1)),
]
each_function = pytest.mark.parametrize("function", FUNCTIONS)
each_name = pytest.mark.parametrize("name", descriptor_names(3))


def reusing(frames):
    """Yield frames in one buffer, as a camera does."""
    buffer = frames[0].copy()
    for frame in frames:
        buffer[...] = frame
        yield buffer


@pytest.mark.parametrize(
    "d",
    [
        *map(lbpbook.descriptor, descriptor_names(3)),
        lbpbook.descriptor("vlbp", L=3, P=2, R=2),
        lbpbook.descriptor("lbp-top", P=3, R=(4, 2, 3)),
        lbpbook.descriptor("lbp-3d", P=8, R=2, spacing=(2, 1, 0.7)),
    ],
)
def test_a_box_shaped_mask_is_the_crop_whatever_lies_outside(d):
    box = np.s_[5:60, 3:20, 8:27]
    mask = np.zeros(VIDEO.shape, bool)
    mask[box] = True
    spoilt = np.where(mask, VIDEO, np.nan)
    assert_array_equal(d(spoilt, mask=mask), d(VIDEO[box]))
    assert_array_equal(d(np.ma.masked_invalid(spoilt)), d(VIDEO[box]))
    assert_array_equal(d(iter(np.ma.masked_invalid(spoilt))), d(VIDEO[box]))
    assert_array_equal(d(VIDEO, mask=mask[9]), d(VIDEO[:, *box[1:]]))


@pytest.mark.parametrize("order", "CF")
def test_a_small_mask_in_a_large_volume(order):
    volume, box = np.tile(VIDEO, (2, 5, 5)), np.s_[100:120, 50:61, 0:30]
    regions = np.zeros(volume.shape, np.uint8, order)
    regions[box] = 7
    expected = lbpbook.vlbp_histogram(volume[box])
    assert_array_equal(lbpbook.vlbp_histogram(volume, mask=regions), expected)
    assert_array_equal(lbpbook.vlbp_histogram(volume, regions=regions), [expected])
    blocks = lbpbook.vlbp_histogram(volume, mask=regions, grid=(2, 1, 2))
    assert_array_equal(blocks[1, 0, 0], expected)
    assert lbpbook.vlbp_histogram(volume, regions=regions * 0).shape == (0, 26)


@pytest.mark.parametrize("function", [FUNCTIONS[0], FUNCTIONS[1], FUNCTIONS[3]])
def test_the_blocks_add_up_to_the_whole(function):
    blocks = function(VIDEO, grid=(4, 3, 5), normalize=False)
    assert_array_equal(blocks.sum(axis=(0, 1, 2)), function(VIDEO, normalize=False))


@each_function
@pytest.mark.parametrize(
    "options",
    [
        {"mask": REGIONS > 1},
        {"mask": REGIONS[0] > 0, "grid": (1, 2, 2)},
        {"mask": REGIONS > 1, "grid": (4, 2, 3)},
        {"regions": REGIONS},
        {"regions": REGIONS[0], "mask": REGIONS != 3},
    ],
)
def test_streams_and_dask_equal_arrays(function, options):
    expected = function(VIDEO, **options)
    assert_array_equal(function(reusing(VIDEO), **options), expected)
    lazy = function(da.from_array(VIDEO, (30, 11, 28)), **options)
    assert_array_equal(lazy.compute(scheduler="sync"), expected)


@each_function
def test_stacks_of_clips_and_channels(function):
    clips = np.stack([VIDEO[:20], VIDEO[20:40]])
    rows = np.array([function(clip) for clip in clips])
    assert_array_equal(function(clips), rows)
    assert_array_equal(function([clips[0], VIDEO]), [rows[0], function(VIDEO)])
    colour = np.moveaxis(clips, 0, -1)
    for video in colour, reusing(colour), list(colour):
        assert_array_equal(function(video, channel_axis=-1), np.concatenate(rows))


@pytest.mark.parametrize("frames", [74, 76])
def test_a_mask_of_another_length_than_the_stream(frames):
    with pytest.raises(ValueError, match=f"mask has {frames} frames"):
        lbpbook.vlbp_histogram(iter(VIDEO), mask=np.ones((frames, 24, 28)))


def test_the_label_volumes_of_lbp_top():
    labels = lbpbook.descriptor("lbp-top").labels(VIDEO)
    planes = [VIDEO[9], VIDEO[:, 9], VIDEO[:, :, 9]]
    ours = [labels[0, 8], labels[1, :, 8], labels[2, :, :, 8]]
    for plane, own in zip(planes, ours, strict=True):
        assert_array_equal(
            own, lbpbook.local_binary_pattern(plane, 8, 1, "u2", mode="valid")
        )
    assert_array_equal(lbpbook.descriptor("lbp-top").labels(reusing(VIDEO)), labels)


@each_name
@pytest.mark.parametrize("window, step", [(9, 1), (10, 7), (5, 20)])
def test_time_windows_are_the_clips_cut_out(name, window, step):
    d, video = lbpbook.descriptor(name), VIDEO[:30]
    clips = [video[k : k + window] for k in range(0, 31 - window, step)]
    assert_array_equal(list(d.over_time(reusing(video), window, step)), d(clips))
    first = next(d.over_time(video, window, grid=(2, 3), mask=REGIONS[0] > 0))
    assert_array_equal(first, d(clips[0], grid=(1, 2, 3), mask=REGIONS[0] > 0)[0])


def test_a_time_window_waits_for_no_later_frame():
    frames = iter(VIDEO)
    next(lbpbook.descriptor("vlbp").over_time(frames, 10))
    assert len(list(frames)) == len(VIDEO) - 10
    frames = iter(VIDEO)
    windows = lbpbook.descriptor("vlbp").over_time(frames, 10, 7)
    next(windows), next(windows)
    assert len(list(frames)) == len(VIDEO) - 17
    with pytest.raises(ValueError, match="5 frames, too few"):
        list(lbpbook.descriptor("vlbp").over_time(VIDEO[:5], 10))


@pytest.mark.parametrize("name", ["lbp-hf", "clbp", "vlbp"])
def test_a_table_of_regions_joins_with_scikit_image(name):
    d = lbpbook.descriptor(name)
    pixels, regions = (
        (VIDEO, REGIONS * 5) if d.ndim == 3 else (VIDEO[0], REGIONS[0] * 5)
    )
    regions[..., 0, 0] = 2
    table = pd.DataFrame(d.table(pixels, regions / 1))
    shapes = pd.DataFrame(regionprops_table(regions, properties=["label", "area"]))
    joined = shapes.merge(table, on="label", validate="1:1")
    assert len(joined) == len(shapes) == len(table)
    assert_allclose(joined[d.feature_names()], d(pixels, regions=regions))
    assert joined.n_patterns[0] == 0
    assert (joined.n_patterns[1:] > 0).all() and (joined.n_patterns < joined.area).all()


def test_a_table_names_channels():
    d, image = lbpbook.descriptor("riu2"), np.moveaxis(VIDEO[:3], 0, -1)
    table = d.table(image, REGIONS[0], channel_axis=-1, normalize=False)
    green = d(image[..., 1], regions=REGIONS[0], normalize=False)
    assert_array_equal(table["ch1_P8_R1_riu2_n4"], green[:, 4])
    assert_array_equal(table["n_patterns"], green.sum(axis=1))
    with pytest.raises(ValueError, match="not a stack"):
        d.table(VIDEO, REGIONS)


@pytest.mark.parametrize(
    "run", [lbpbook.lbp_hf, lbpbook.clbp_histogram, lbpbook.lbp_hf_map]
)
def test_an_image_whose_mask_is_empty_gets_what_an_empty_region_gets(run):
    stack, mask = VIDEO[:3], np.ones((3, 24, 28), bool)
    mask[[0, 2]] = False
    masked = np.ma.array(stack, mask=~mask)
    lazy = da.from_array(stack, (1, 12, 28))
    for result in (
        run(stack, mask=mask),
        run(list(stack), mask=list(mask)),
        run(list(masked)),
        run([[*masked[:2]], [*masked[1:]]])[:, :].reshape(4, *run(stack[0]).shape)[
            [0, 1, 3]
        ],
        run([list(image) for image in masked]),
        run(lazy, mask=mask).compute(),
        run(list(lazy), mask=mask).compute(),
    ):
        assert np.isnan(result[[0, 2]]).all()
        assert_array_equal(result[1], run(stack[1]))
    for images in stack, list(stack), lazy, list(lazy):
        with pytest.raises(ValueError, match="mask is empty"):
            np.asarray(run(images, mask=mask[0]))


def test_a_list_of_masked_frames_keeps_its_masks_in_label_volumes():
    masked = np.ma.masked_greater(VIDEO[:5], 250)
    labels = lbpbook.volume_local_binary_pattern(list(masked))
    assert labels.mask.any()
    assert_array_equal(labels.mask, lbpbook.volume_local_binary_pattern(masked).mask)


def test_the_indices_of_a_palette_image_are_its_regions():
    picture = Image.fromarray(REGIONS[0].astype(np.uint8)).convert("P")
    picture.putpalette([9] * 768)
    describe = partial(lbpbook.lbp_hf, VIDEO[0])
    assert_array_equal(describe(regions=picture), describe(regions=REGIONS[0]))


def test_lbp_top_of_lazy_regions():
    lazy = lbpbook.lbp_top_histogram(VIDEO, regions=da.from_array(REGIONS, 40))
    assert_array_equal(
        lazy.compute(), lbpbook.lbp_top_histogram(VIDEO, regions=REGIONS)
    )


def test_paths_in_an_iterator_or_a_column(tmp_path):
    Image.fromarray(VIDEO[0]).save(tmp_path / "a.png")
    path = str(tmp_path / "a.png")
    for paths in tmp_path.glob("*.png"), np.array([path]), pd.Series([path]):
        assert_array_equal(lbpbook.lbp_hf(paths), lbpbook.lbp_hf(VIDEO[:1]))


def test_a_colour_image_as_nested_lists():
    image = np.moveaxis(VIDEO[:3], 0, -1)
    describe = partial(lbpbook.lbp_hf, channel_axis=-1)
    assert_array_equal(describe(image.tolist()), describe(image))
