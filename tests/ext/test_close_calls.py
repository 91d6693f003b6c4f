"""Sums so near to zero, or to a level, that the narrow arithmetic gets them wrong."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lbpbook_ext.programs import Code, compile_program, pixel, ring

from . import exact

pytestmark = pytest.mark.usefixtures("instruction_set")

MARGINS = (0, 4, 4)
CODES = {
    "sign": Code("sign", ring(16, 4)),
    "below": Code("below", ring(8, 4)),
    "two rings": Code("sign", ring(8, 4), ring(8, 2)),
    "mean": Code("mean", ring(8, 4)),
    "mean of twelve": Code("mean", ring(12, 4)),
}


@cache
def rough_ground(span):
    """Near both ends of a range, where float32 has least to spare. Some is flat."""
    rng = np.random.default_rng(0)
    volume = rng.integers(0, 4000, (1, 24, 700))
    volume[:, 12:, 200:270] = 1234
    volume[:, 12:, 500:] = rng.integers(0, 2, (12, 200))
    volume[:, :, 350:] = span - volume[:, :, 350:]
    volume[0, 0, 0] = 0
    return volume


@cache
def expected_codes(name, span):
    return exact.raw(CODES[name], rough_ground(span))


@pytest.mark.parametrize("name", CODES)
@pytest.mark.parametrize("span", [2**16 - 1, 2**24 - 1, 2**24])
@pytest.mark.parametrize("offset", [0, -(2**39)])
def test_wide_integers(name, span, offset):
    labels = exact.labels(CODES[name], rough_ground(span) + offset)
    assert_array_equal(labels, expected_codes(name, span))


def sizes_of(samples, volume):
    """Each |sample - centre| times ``exact.ONE``."""
    centre = exact.sample(volume, pixel(), MARGINS)
    return np.array([abs(exact.sample(volume, p, MARGINS) - centre) for p in samples])


@pytest.mark.parametrize("span", [255, 2**16 - 1, 2**24 - 1])
def test_levels_next_to_a_magnitude(span):
    samples = ring(16, 4)
    volume = rough_ground(max(span, 2**16))[:, :14, 150:450] % (span + 1)
    sizes, centre = sizes_of(samples, volume), volume[:, 4:-4, 4:-4]
    codes = [Code("magnitude", samples), Code("level", [pixel()])]
    program, out = compile_program(codes, MARGINS), np.empty((1, *centre.shape), "u4")
    rng = np.random.default_rng(0)
    for size in rng.choice(sizes[sizes > exact.ONE], 20):
        for step in (-1e-6, 1e-6):
            levels = np.array([rng.choice(centre.ravel()), size / exact.ONE]) + step
            program.label(volume[None], out, levels=levels[None, None])
            bits = sizes >= int(Fraction(levels[1]) * exact.ONE)
            expected = sum(bit * 2**p for p, bit in enumerate(bits))
            assert_array_equal(out[0], 2 * expected + (centre >= levels[0]))


@pytest.mark.parametrize("p", [1, 7])
def test_the_sum_of_magnitudes_next_to_zero(p):
    samples, rng = ring(16, 4), np.random.default_rng(0)
    taps, weights = zip(*exact.taps(samples[p]), strict=True)
    cells = rng.integers(0, 256, (10**6, 4))
    values = cells @ [weight / exact.ONE for weight in weights]
    nearest = np.argsort(abs(values - values.round()))[:30]
    # Each pattern has a square of its own.
    squares = np.zeros((len(nearest), 9, 9), np.uint8)
    squares[:, 4, 4] = values[nearest].round()
    for (_, y, x), pixels in zip(taps, cells[nearest].T, strict=True):
        squares[:, 4 + y, 4 + x] = pixels
    volume, sums = np.hstack(squares)[None], np.zeros((1, 1, 8))
    compile_program([Code("magnitude", samples)], MARGINS).measure(volume[None], sums)
    expected = sizes_of(samples, volume).sum() / (16 * exact.ONE)
    assert sums[0, 0, 6:].sum() == pytest.approx(expected, rel=1e-13, abs=0)
