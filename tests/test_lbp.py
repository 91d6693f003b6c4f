from math import ceil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage import data

from lbpbook import histogram_fourier, lbp_hf, lbp_histogram

from . import reference
from .strategies import cases, texture
from .test_labels import METHODS, OULU

pytestmark = pytest.mark.usefixtures("instruction_set")


@given(cases(), st.sampled_from(METHODS))
def test_counts_equal_the_reference(case, method):
    image, P, R = case
    method = method if P <= 13 or method in ("u2", "riu2") else "u2"
    counts = lbp_histogram(image, P, R, method, normalize=False)
    assert counts.dtype == np.int64
    assert_array_equal(counts, reference.histogram(image, P, R, method))
    assert_array_equal(lbp_histogram(image, P, R, method), counts / counts.sum())


@pytest.mark.parametrize(("P", "R"), [(8, 1), (16, 2)])
@pytest.mark.parametrize("method", METHODS)
def test_a_photograph_on_several_threads(P, R, method):
    image = np.hstack([data.camera(), data.brick(), data.grass()])
    expected = reference.histogram(image, P, R, method)
    for workers in (1, 2, 5):
        counts = lbp_histogram(image, P, R, method, normalize=False, workers=workers)
        assert_array_equal(counts, expected)


@pytest.mark.parametrize("name", ["brick", "camera"])
@pytest.mark.parametrize("R", [1, 2, 3])
def test_features_equal_the_authors_code(name, R):
    assert_allclose(lbp_hf(OULU[name], 8, R), OULU[f"{name}_hf_P8_R{R}"], atol=1e-15)


@pytest.mark.parametrize(
    ("P", "method", "bins"),
    [
        (8, "nri_uniform", 59),
        (8, "uniform", 10),
        (8, "default", 256),
        (8, "ror", 36),
        (20, "ror", 52488),
        (24, "default", 2**24),
        (1024, "u2", 1024 * 1023 + 3),
    ],
)
def test_a_flat_tile_has_every_bin(P, method, bins):
    histogram = lbp_histogram(np.zeros((16, 16), bool), P, 2, method)
    assert histogram.shape == (bins,)
    assert histogram[-2 if "u" in method[:5] and method != "default" else -1] == 1


def test_the_order_of_u2_bins():
    """Stored features depend on it."""
    around = [(1, 2), (0, 1), (1, 0), (2, 1)]
    bins = []
    for code in range(16):
        image = np.zeros((3, 3))
        for p, place in enumerate(around):
            image[place] = (code >> p & 1) - 0.5
        bins.append(lbp_histogram(image, 4, 1).argmax())
    assert bins == [0, 1, 4, 5, 3, 14, 8, 9, 2, 6, 14, 10, 7, 11, 12, 13]


def test_scales_are_concatenated():
    image, scales = texture(0, (30, 40)), [(8, 1), (16, 2), (24, 3)]
    for function in (lbp_histogram, lbp_hf):
        each = [function(image, P, R) for P, R in scales]
        together = function(image, np.array([8, 16, 24]), [1, 2, 3])
        assert_array_equal(together, np.concatenate(each))
    assert [len(part) for part in each] == [38, 138, 302]
    assert_array_equal(lbp_hf(image, 8, (1, 2)), lbp_hf(image, (8, 8), (1, 2)))


@pytest.mark.parametrize("normalize", [True, False])
def test_lbp_hf_is_the_transform_of_the_histogram(normalize):
    stack = texture(0, (3, 30, 40))
    histograms = lbp_histogram(stack, 12, 2, normalize=normalize, grid=(2, 3))
    features = lbp_hf(stack, 12, 2, normalize=normalize, grid=(2, 3))
    assert_array_equal(features, histogram_fourier(histograms, 12))


def blockwise(image, P, R, grid):
    labels = reference.label(reference.bits(image, P, R), "riu2")
    ys, xs = (
        [k * n // g for k in range(1, g)]
        for n, g in zip(labels.shape, grid, strict=True)
    )
    return [
        [np.bincount(block.ravel(), minlength=P + 2) for block in np.hsplit(band, xs)]
        for band in np.vsplit(labels, ys)
    ]


@given(cases(), st.integers(0, 50), st.integers(0, 50))
def test_grid(case, rows, columns):
    image, P, R = case
    height, width = np.subtract(image.shape, 2 * ceil(R))
    grid = (rows % height + 1, columns % width + 1)
    counts = lbp_histogram(image, P, R, "riu2", normalize=False, grid=grid)
    assert_array_equal(counts, blockwise(image, P, R, grid))


@pytest.mark.parametrize(
    ("shape", "grid"), [((900, 2300), (7, 33)), ((70, 30000), (1, 5))]
)
def test_grid_across_tiles_and_threads(shape, grid):
    image = texture(0, shape)
    counts = lbp_histogram(
        image, 4, (1, 3), "riu2", normalize=False, grid=grid, workers=3
    )
    expected = [blockwise(image, 4, R, grid) for R in (1, 3)]
    assert_array_equal(counts, np.concatenate(expected, axis=-1))


@pytest.mark.huge
def test_more_than_2_to_the_32_pixels_in_a_bin():
    image = np.broadcast_to(np.zeros(70_002, np.uint8), (70_002, 70_002))
    assert lbp_histogram(image, normalize=False)[57] == 70_000**2 > 2**32


@pytest.mark.parametrize("P, R", [(8, 1), ((8, 16), (1, 2))])
def test_one_small_masked_image_is_as_in_a_stack(P, R):
    image = np.random.default_rng(0).random((20, 30))
    mask = np.hypot(*np.indices(image.shape)) > 9
    image[~mask] = np.nan
    stacked = lbp_hf(image[None], P, R, mask=mask)
    assert np.array_equal(lbp_hf(image, P, R, mask=mask), stacked[0])
    assert np.array_equal(lbp_hf([image], P, R, mask=mask), stacked)
    with pytest.raises(ValueError, match="mask is empty"):
        lbp_hf(image, P, R, mask=mask & np.eye(20, 30, dtype=bool))
