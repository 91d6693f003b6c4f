"""The identities that exact ties give, and sums too close to zero for float64."""

from fractions import Fraction
from itertools import product
from math import ceil, sqrt

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter
from skimage import data, img_as_float, img_as_float32

from lbpbook import clbp_histogram, lbp_histogram, local_binary_pattern, rotation_rows
from lbpbook_ext.programs import Code, point, ring

from . import reference
from .ext import exact
from .strategies import cases, points, quarter_points, radii

pytestmark = pytest.mark.usefixtures("instruction_set")

SCALES = [(8, 1), (16, 2), (24, 3)]


def codes(image, P, R):
    return local_binary_pattern(image, P, R, mode="valid")


@pytest.mark.parametrize(("P", "R"), SCALES)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g"])
def test_every_flat_grey_is_all_ones(P, R, dtype):
    flats = np.broadcast_to(np.arange(256).reshape(-1, 1, 1) / 255, (256, 9, 9))
    assert (codes(flats.astype(dtype), P, R) == 2**P - 1).all()


@given(
    st.one_of(
        st.floats(allow_nan=False, allow_infinity=False),
        st.floats(width=32, allow_nan=False, allow_infinity=False).map(np.float32),
        st.integers(1 - 2**53, 2**53 - 1),
    ),
    points,
    radii,
)
def test_a_flat_image_is_all_ones(value, P, R):
    assert (codes(np.full((12, 12), value), P, R) == 2**P - 1).all()


@given(cases(quarter_points), st.sampled_from([1, 1 / 255, np.float32(0.1)]))
def test_rot90_shifts_every_row_by_a_quarter(case, factor):
    image, P, R = case
    before, after = (
        lbp_histogram(np.rot90(image * factor, k), P, R, normalize=False)
        for k in (0, 1)
    )
    shifted = np.roll(rotation_rows(before, P), P // 4, axis=-1)
    assert_array_equal(rotation_rows(after, P), shifted)
    assert_array_equal(after[[0, -2, -1]], before[[0, -2, -1]])


@given(cases(), st.integers(0, 30), st.integers(0, 30), st.sampled_from([1, 1 / 255]))
def test_a_crop_has_the_labels_of_its_pixels(case, top, left, factor):
    image, P, R = case
    whole = codes(image * factor, P, R)
    top, left = top % len(whole), left % whole.shape[1]
    assert_array_equal(codes(image[top:, left:] * factor, P, R), whole[top:, left:])


@given(cases(), st.floats(-300, 300), st.floats(-1000, 1000))
def test_gain_and_offset_change_nothing(case, exponent, offset):
    image, P, R = case
    gain = 10.0**exponent
    assert_array_equal(codes(gain * image + gain * offset, P, R), codes(image, P, R))


@pytest.mark.parametrize(("P", "R"), SCALES)
@pytest.mark.parametrize("photograph", [data.camera, data.brick])
def test_photographs_keep_their_labels(photograph, P, R):
    image = photograph()
    expected = codes(image, P, R)
    wide = image.astype(np.int64)
    for same in (
        img_as_float(image),
        image / 255 - 0.5,
        0.37 * image - 41.3,
        wide + 1000,
        wide - 2**52,
        wide * 257,
        wide * 16843009,
    ):
        assert_array_equal(codes(same, P, R), expected)
    for gain in (257, 16843009):
        # Odd pixels in the margin keep these from being taken for 8-bit pictures.
        spoilt = wide * gain
        spoilt[::2, 0] += 1
        assert_array_equal(codes(spoilt, P, R)[:, 1:], expected[:, 1:])
    assert (codes(img_as_float32(image), P, R) != expected).mean() <= 1e-4


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g"])
def test_a_sample_on_a_pixel_is_compared_directly(dtype):
    image = np.ones((3, 3), dtype)
    image[1, 2] = np.nextafter(image[1, 2], image.dtype.type(0))
    assert codes(image, 4, 1).item() == 0b1110


@pytest.mark.parametrize(("dtype", "ulps"), [("f2", 1), ("f4", 8), ("f8", 2**13)])
def test_a_difference_beyond_rounding_is_no_tie(dtype, ulps):
    image = np.ones((3, 3), dtype)
    image[0, 2] -= ulps * np.finfo(dtype).eps
    assert codes(image, 8, 1).item() == 0b11111101


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_the_extremes_of_a_float_type(dtype):
    signs = np.random.default_rng(0).integers(-1, 2, (30, 30))
    info, expected = np.finfo(dtype), codes(signs, 8, 1)
    for size in (info.max, info.tiny, info.smallest_subnormal * 512):
        assert_array_equal(codes(signs.astype(dtype) * size, 8, 1), expected)


def test_a_radius_is_read_as_it_was_meant():
    image = np.zeros((5, 5), int)
    image[2, 3:] = 3, -7
    assert codes(image, 1, 1.3).item() == codes(-image, 1, 1.3).item() == 1
    corner = np.full((5, 5), -200)
    corner[2, 2] = corner[1, 3] = 0
    assert codes(corner, 8, np.sqrt(2)).item() == 0b10


def exact_taps(P, R, p):
    turn = 2 * mpmath.pi * p / P
    radius = mpmath.mpf(Fraction(str(R)).numerator) / Fraction(str(R)).denominator
    dy, dx = -radius * mpmath.sin(turn), radius * mpmath.cos(turn)
    y, x = int(mpmath.floor(dy)), int(mpmath.floor(dx))
    rows, columns = (
        ((y, y + 1 - dy), (y + 1, dy - y)),
        ((x, x + 1 - dx), (x + 1, dx - x)),
    )
    return [(r, c, down * across) for (r, down), (c, across) in product(rows, columns)]


def near_relations(weights, bound):
    """Small integers whose weighted sum nearly vanishes, by lattice reduction."""
    n, scale = len(weights), mpmath.mpf(bound) ** len(weights)
    basis = [
        np.array([*(int(j == k) for j in range(n)), int(w * scale)], object)
        for k, w in enumerate(weights)
    ]
    for _ in range(400):
        for i, j in product(range(n), repeat=2):
            if i != j:
                basis[i] = basis[i] - basis[j] * round(
                    Fraction(basis[i] @ basis[j], basis[j] @ basis[j])
                )
    return [sign * vector[:n] for vector in basis for sign in (1, -1)]


@pytest.mark.parametrize(
    ("P", "R", "p", "independent"),
    [(8, 3, 3, 2), (16, 2, 1, 4), (24, 3, 5, 3), (7, 2.2, 2, 4)],
)
@pytest.mark.parametrize("size", [2**6, 2**13, 2**20, 2**29, 2**48])
def test_near_ties_of_large_integers_get_their_true_sign(P, R, p, independent, size):
    with mpmath.workprec(500):
        # More taps than independent weights would only give exact ties.
        taps = exact_taps(P, R, p)[:independent]
        outcomes = set()
        for values in near_relations([weight for *_, weight in taps], size):
            if max(abs(values)) < 2**52:
                image = np.zeros((2 * ceil(R) + 1,) * 2, np.int64)
                total = 0
                for (y, x, weight), value in zip(taps, values, strict=True):
                    image[ceil(R) + y, ceil(R) + x] = value
                    total += weight * value
                expected = bool(total >= -(mpmath.mpf(2) ** -400))
                assert int(codes(image, P, R).item()) >> p & 1 == expected
                outcomes.add(expected)
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("P", "R", "p"), [(8, 1, 1), (8, 3, 1), (12, 3, 1), (16, 2, 1), (24, 3, 1)]
)
def test_the_closest_calls_of_8_bit_data(P, R, p):
    """Of two million random cells, those whose sample is nearest to an integer."""
    taps = list(reference.taps(*reference.offsets(P, R)[p]))
    cells = np.random.default_rng(P).integers(0, 256, (len(taps), 2_000_000), np.uint8)
    samples = np.array([weight for *_, weight in taps]) @ cells
    closest = np.flatnonzero(abs(samples - samples.round()) < 3e-3)
    stack = np.zeros((len(closest), 2 * R + 1, 2 * R + 1), np.uint8)
    for (y, x, _), values in zip(taps, cells, strict=True):
        stack[:, R + y, R + x] = values[closest]
    keep = stack[:, R, R].copy()
    stack[:, R, R] = keep if R == 1 else samples[closest].round()
    if R == 1:
        # The centre is itself a tap, so solve for it instead.
        others = samples[closest] - taps[2][2] * keep
        stack[:, R, R] = (others / (1 - taps[2][2])).round()
    image = np.hstack(list(stack))
    assert_array_equal(codes(image, P, R), reference.code(reference.bits(image, P, R)))


@pytest.mark.parametrize("kind", ["sign", "mean", "symmetric"])
@pytest.mark.parametrize("deviation", [1, 0.1])
def test_float32_on_a_large_offset_keeps_its_steps(kind, deviation):
    relief = gaussian_filter(np.random.default_rng(0).normal(size=(200, 200)), 8)
    terrain = (3000 + relief * deviation / relief.std()).astype(np.float32)[None]
    samples = ring(8, 1)
    code = Code("sign", samples[:4], samples[4:])
    if kind != "symmetric":
        code = Code(kind, samples)
    differing = exact.labels(code, terrain) != exact.labels(code, terrain.astype(float))
    # A mean has twice as many bits that can be near ties, and a wider spread.
    assert differing.mean() < (4e-3 if kind == "mean" else 1e-3)


@pytest.mark.parametrize("size", [2**4, 2**12, 2**32])
@pytest.mark.parametrize("threshold", [0, 7])
def test_near_ties_of_eight_pixels_get_their_true_sign(size, threshold):
    place = point(sqrt(1.7), sqrt(2.3), sqrt(3.1))
    code, taps = Code("sign", [place], threshold=threshold), exact.taps(place)
    outcomes = set()
    with mpmath.workprec(700):
        weights = [mpmath.mpf(weight) / exact.ONE for _, weight in taps]
        for values in near_relations(weights, size):
            if max(abs(values)) < 2**39:
                volume = np.full((5, 5, 5), -threshold, np.int64)
                volume[3:, 3:, 3:] = values.reshape(2, 2, 2)
                expected = exact.raw(code, volume).item()
                assert exact.labels(code, volume).item() == expected
                outcomes.add(expected)
    assert outcomes == {0, 1}


STEPS = np.arange(356)[::-1, None] // 50
DISGUISES = {
    "divided": lambda image: image / 255,
    "multiplied": img_as_float,
    "divided, float32": lambda image: image / np.float32(255),
    "multiplied, float32": img_as_float32,
    "float32": lambda image: image.astype(np.float32),
    "shifted": lambda image: image * np.uint16(256),
    "stretched": lambda image: image * np.uint16(257),
    "12 bits, signed": lambda image: image.astype("i2") * 16 - 1001,
    "32 bits": lambda image: image.astype("u4") * 16843009,
    "53 bits": lambda image: image.astype("i8") * (2**44 + 1) - 2**51,
    "coarse rows first": lambda image: 6 * (image >> STEPS << STEPS),
}


@pytest.mark.parametrize("name", DISGUISES)
@pytest.mark.parametrize(("P", "R"), [*SCALES, (8, 7)])
def test_an_8_bit_picture_in_disguise_is_labelled_as_any_other(name, P, R):
    """An odd column sends every tile the wide way, and changes nothing elsewhere."""
    noise = np.random.default_rng(0).integers(0, 256, (256, 300), np.uint8)
    image = DISGUISES[name](np.vstack([data.camera()[100:200, :300], noise]))
    odd = image.copy()
    odd[::2, 0], odd[1::2, 0] = 1000.5, 1001.5
    assert_array_equal(codes(image, P, R)[:, 1:], codes(odd, P, R)[:, 1:])


@pytest.mark.parametrize(("P", "R"), [(16, 2), (24, 3), (32, 1.5)])
@pytest.mark.parametrize("dtype", ["i4", "i8", "f2", "f4", "f8"])
def test_a_first_look_in_float32_changes_no_bit(P, R, dtype):
    """Codes of four samples get none. The image has lone ties, and flat ground."""
    image = data.camera()[150:190, :400].astype(np.int64) * 200
    image[:, 100:180], image[20:30], image[5, 5] = 3000, 4000, 51001
    if dtype in ("i4", "i8"):
        image = image * 40000 + np.random.default_rng(0).integers(0, 2, image.shape)
    volume = (image / 70001 if dtype[0] == "f" else image).astype(dtype)[None]
    samples, margins = ring(P, R), (0, ceil(R), ceil(R))
    expected = sum(
        exact.labels(Code("sign", samples[p : p + 4]), volume, margins) << p
        for p in range(0, P, 4)
    )
    assert_array_equal(exact.labels(Code("sign", samples), volume), expected)


def test_float32_magnitudes_on_a_large_offset():
    relief = gaussian_filter(np.random.default_rng(0).normal(size=(200, 200)), 8)
    terrain = (3000 + relief * 0.1 / relief.std()).astype(np.float32)
    assert (
        abs(clbp_histogram(terrain) - clbp_histogram(terrain.astype(float))).sum()
        < 0.01
    )
