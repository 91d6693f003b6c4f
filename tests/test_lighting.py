import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage import data

from lbpbook import lbp_histogram, normalize_lighting

FACE = data.camera()[60:160, 170:280]
close = np.testing.assert_allclose


def plain(image, gamma=0.2, sigma=(1, 2), alpha=0.1, tau=10):
    x = image.astype(float) ** gamma
    x = gaussian_filter(x, sigma[0]) - gaussian_filter(x, sigma[1])
    x /= np.mean(abs(x) ** alpha) ** (1 / alpha)
    x /= np.mean(np.minimum(abs(x), tau) ** alpha) ** (1 / alpha)
    return tau * np.tanh(x / tau)


@pytest.mark.parametrize(
    "settings", [{}, {"gamma": 1, "sigma": (0.5, 3), "alpha": 0.5, "tau": 2}]
)
def test_the_chain_as_published(settings):
    close(normalize_lighting(FACE, **settings), plain(FACE, **settings), atol=1e-9)


def test_units_and_types_do_not_matter():
    others = [FACE.astype(dtype) for dtype in ("f2", "u1", ">u2", "u4", "u8")]
    for same in FACE * 1e-300, FACE * 1e300, FACE.astype(">i2") * 99, *others:
        close(normalize_lighting(same), plain(FACE), atol=1e-9)


def test_stacks_lists_and_files(tmp_path):
    Image.fromarray(FACE).save(path := tmp_path / "face.png")
    other = FACE[::-1] // 3
    close(
        normalize_lighting(np.array([[FACE], [other]]))[1, 0], plain(other), atol=1e-9
    )
    small, read = normalize_lighting([FACE[:30, :9], path], workers=2)
    close(small, plain(FACE[:30, :9]), atol=1e-9)
    for same in path, FACE.tolist():
        assert np.array_equal(normalize_lighting(same), read)


@pytest.mark.parametrize("value", [0, 37, 0.1, True])
def test_flat_ground_is_zero(value):
    assert not normalize_lighting(np.full((30, 40), value)).any()


def test_a_blank_background_does_not_change_the_contrast():
    near, far = (
        normalize_lighting(np.pad(FACE, n, constant_values=90)) for n in (20, 220)
    )
    close(far[200:-200, 200:-200], near, atol=1e-9)


def test_nothing_outside_a_mask_matters():
    inside = np.hypot(*np.indices(FACE.shape) - 50) < 45
    found = normalize_lighting(FACE, mask=inside)
    hidden = np.ma.masked_invalid(np.where(inside, FACE, np.nan))
    for same in (
        normalize_lighting(hidden),
        normalize_lighting([np.where(inside, FACE * 1.0, -9999)], mask=inside)[0],
        normalize_lighting([FACE, FACE], mask=[~inside, inside])[1],
        normalize_lighting(np.array([FACE] * 2), mask=inside)[1],
    ):
        assert np.array_equal(same.mask, ~inside)
        assert np.array_equal(same.data, found.data)
    assert np.array_equal(lbp_histogram(found), lbp_histogram(found.data, mask=inside))
    assert not normalize_lighting(np.full(FACE.shape, 7), mask=inside).any()
    assert normalize_lighting(FACE, mask=inside & False).mask.all()


@pytest.mark.parametrize(
    ("image", "settings", "message"),
    [
        (data.astronaut(), {}, "to_grey"),
        (FACE - 99.0, {}, "clip"),
        ([FACE, FACE * np.nan], {}, r"1.*NaN"),
        (FACE, {"sigma": 2}, "pair"),
        (FACE, {"sigma": (2, 1)}, "narrow Gaussian first"),
        (FACE, {"gamma": 0}, "gamma must be positive"),
        (FACE, {"alpha": 0}, "alpha must be"),
        (FACE, {"mask": FACE.T}, "mask has shape"),
        ([FACE], {"mask": [FACE] * 2}, "2 entries for 1"),
    ],
)
def test_refusals(image, settings, message):
    with pytest.raises(ValueError, match=message):
        normalize_lighting(image, **settings)


def test_tiles_leave_no_seams():
    image = np.pad(data.camera(), ((0, 1), (0, 90)), "reflect") | 1
    noisy = image + np.random.default_rng(0).random(image.shape)
    close(normalize_lighting(noisy, workers=2), plain(noisy), atol=1e-9)
    # Shifted, the same pixels meet the tiles' edges elsewhere.
    hidden = np.ma.masked_equal(np.pad(image, 100), 0)
    close(
        normalize_lighting(hidden[77:, 50:])[23:-100, 50:-100].data,
        normalize_lighting(hidden)[100:-100, 100:-100].data,
        atol=1e-9,
    )
