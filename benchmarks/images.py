"""The image operator against scikit-image, on one thread unless said otherwise."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from skimage import feature

import lbpbook_ext
from lbpbook import lbp_hf, lbp_histogram, local_binary_pattern

from .peers import histogram_peers, skimage_histogram
from .samples import SCALES, photograph, tiles, wide_photographs
from .timing import faster


def _features(case: str, image: NDArray, scales: list = SCALES) -> Iterator[str]:
    for P, R in scales:
        theirs = {"scikit-image": partial(skimage_histogram, image, P, R)}
        ours = partial(lbp_hf, image, P, R, workers=1)
        yield faster(f"{case} ({P}, {R})", ours, theirs, image.size)


def _labels(
    case: str, image: NDArray, method: str, scales: list = SCALES
) -> Iterator[str]:
    for P, R in scales:
        theirs = partial(feature.local_binary_pattern, image, P, R, method)
        ours = partial(local_binary_pattern, image, P, R, method, workers=1)
        yield faster(f"{case} ({P}, {R})", ours, {"scikit-image": theirs}, image.size)


def headline() -> Iterator[str]:
    """lbp_hf of a 1024 × 1024 8-bit photograph, against a histogram by each peer"""
    image = photograph()
    for P, R in SCALES:
        ours = partial(lbp_hf, image, P, R, workers=1)
        yield faster(f"({P}, {R})", ours, histogram_peers(image, P, R), image.size)


def threads() -> Iterator[str]:
    """lbp_hf of 16 megapixels on two threads"""
    image = photograph(4096)
    for P, R in SCALES:
        call = partial(lbp_hf, image, P, R)
        alone = {"one thread": partial(call, workers=1)}
        yield faster(f"({P}, {R})", partial(call, workers=2), alone, image.size)


def dtypes() -> Iterator[str]:
    """lbp_hf of the photograph as each dtype"""
    image = photograph()
    yield from _features("bool", image > 100)
    yield from _features("int8", (image - np.int16(128)).astype(np.int8))
    for dtype in ("int16", "int32", "int64"):
        yield from _features(f"{dtype}, 8-bit values", image.astype(dtype))
    for case, wide in wide_photographs().items():
        yield from _features(case, wide)
    yield from _features("uint16, 8 bits times 257", image * np.uint16(257))
    grey = wide_photographs()["float64 from rgb2gray"]
    yield from _features("uint32 from rgb2gray", (grey * (2**32 - 1)).astype(np.uint32))
    stretched = image * np.uint32(16843009)
    yield from _features("uint32, 8 bits stretched", stretched)
    # Many ties among large integers are the slowest case, once the disguise is spoilt.
    stretched[::8, ::64] ^= 1
    yield from _features("the same, with odd pixels", stretched)
    for dtype in ("float16", "float32", "float64", "longdouble"):
        yield from _features(f"{dtype}, 8 bits over 255", (image / 255).astype(dtype))


def content() -> Iterator[str]:
    """lbp_hf of other 8-bit content"""
    rng, shape = np.random.default_rng(0), (1024, 1024)
    yield from _features("flat", np.full(shape, 7, np.uint8))
    yield from _features("two levels", (photograph() > 100) * np.uint8(255))
    yield from _features("noise", rng.integers(0, 256, shape, np.uint8))
    yield from _features("ramp", np.indices(shape).sum(axis=0).astype(np.uint8))


def layouts() -> Iterator[str]:
    """lbp_hf of other memory layouts"""
    image = photograph()
    yield from _features("Fortran", np.asfortranarray(image))
    yield from _features("Fortran float64", np.asfortranarray(image / 255))
    yield from _features("one channel of three", np.dstack([image] * 3)[..., 1])
    yield from _features("every other, reversed", photograph(2048)[::-2, ::-2])
    yield from _features("big-endian uint16", (image * np.uint16(257)).astype(">u2"))


def operators() -> Iterator[str]:
    """other scales, the other histograms, and label images"""
    image = photograph()
    odd = [(4, 1), (7, 1), (13, 2), (8, 1.3), (8, 1.5), (16, 2.7), (8, 20), (64, 8)]
    yield from _features("lbp_hf", image, odd)
    for method in ("uniform", "default", "ror"):
        for P, R in SCALES if method == "uniform" else SCALES[:2]:
            ours = partial(lbp_histogram, image, P, R, method, workers=1)
            theirs = {"scikit-image": partial(skimage_histogram, image, P, R, method)}
            yield faster(f"histogram {method} ({P}, {R})", ours, theirs, image.size)
    for method in ("default", "ror", "uniform", "nri_uniform", "var"):
        yield from _labels(f"labels {method}", image, method)
    yield from _labels("labels uniform, float64", image / 255, "uniform")


def sizes() -> Iterator[str]:
    """one tile, many tiles, and 100 megapixels"""
    stack = tiles(2000)
    yield from _features("one 32 × 32 tile", stack[9])
    yield from _labels("labels of one tile", stack[9], "uniform")
    for P, R in SCALES:

        def theirs(P: int = P, R: int = R) -> object:
            return [skimage_histogram(tile, P, R) for tile in stack]

        for kind, given in (("stack", stack), ("list", list(stack))):
            ours = partial(lbp_hf, given, P, R, workers=1)
            case = f"{kind} of 2000 tiles ({P}, {R})"
            yield faster(case, ours, {"scikit-image": theirs}, stack.size)
    large = photograph(10_000)
    yield from _features("100 megapixels", large, SCALES[:1])
    yield from _labels("labels of 100 megapixels", large, "uniform", SCALES[:1])


def _build(name: str) -> Iterator[str]:
    if name not in lbpbook_ext.instruction_sets():
        return
    image = photograph()
    with lbpbook_ext.use_instruction_set(name):
        yield from _features("uint8", image)
        yield from dtypes()
        yield from _labels("labels uniform", image, "uniform")


def portable() -> Iterator[str]:
    """the build without wider instructions"""
    return _build("portable")


def avx2() -> Iterator[str]:
    """the build for AVX2, which a processor with AVX-512 does not choose"""
    return _build("avx2")
