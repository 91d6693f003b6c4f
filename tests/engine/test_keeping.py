"""Planes that are kept between the passes give what those derived twice give."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage

import lbpbook
from lbpbook import planes
from lbpbook._engine import boxes, keeping
from lbpbook._engine.planes import pixel_deriver

Y, X = np.ogrid[:200, :90]
DISC = (Y - 110) ** 2 / 4 + (X - 40) ** 2 < 35**2
OPTIONS = {
    "whole": {},
    "grid": {"grid": (3, 2)},
    "mask": {"mask": DISC},
    "regions": {"regions": DISC * (1 + Y // 100)},
    "both": {"mask": DISC, "regions": 1 + Y // 100 + 0 * X},
}


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "f8"])
@pytest.mark.parametrize("items_at_once", [1, 2, 5])
def test_kept_planes_change_nothing(monkeypatch, name, dtype, items_at_once):
    stack = np.random.default_rng(0).integers(0, 4096, (5, 200, 90)).astype(dtype)
    if dtype == "f8" and name not in ("whole", "grid"):
        stack[:, ~DISC] = np.nan
    # Even an item is then cut into bands.
    monkeypatch.setattr(boxes, "LEAST_WORK", 2**16)
    monkeypatch.setattr(keeping, "_MOST_KEPT", 4 * stack[0].nbytes * items_at_once)
    kept = lbpbook.texture_descriptor(stack, workers=3, **OPTIONS[name])
    monkeypatch.setattr(keeping, "_gains", lambda operator: False)
    twice = lbpbook.texture_descriptor(stack, workers=3, **OPTIONS[name])
    assert_array_equal(kept, twice)


@pytest.mark.parametrize("shape", [(1, 1), (2, 7), (3, 3), (20, 4)])
def test_a_rim_wider_than_the_image_is_mirrored_again(shape):
    image, plane = np.random.default_rng(0).random(shape), planes.median(9)
    expected = ndimage.median_filter(np.pad(image, 4, "symmetric"), 9)[4:-4, 4:-4]
    assert_array_equal(pixel_deriver((plane,), image[None, None])(plane)[0], expected)
