"""Pooling, the later descriptors and the distances."""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel
from threadpoolctl import threadpool_limits

import lbpbook

from .peers import scipy_mrelbp
from .samples import SCALES, photograph, superpixels, tiles, wide_photographs
from .timing import costs, faster


def pooling() -> Iterator[str]:
    """masks, regions, grids and maps of 16 megapixels"""
    image, regions = photograph(4096), superpixels(4096, 10_000)
    for P, R in SCALES:
        plain = partial(lbpbook.lbp_histogram, image, P, R, workers=1)
        for case, options in {
            "mask": {"mask": regions % 3 > 0},
            "10,000 regions": {"regions": regions},
            "64 × 64 grid": {"grid": (64, 64)},
        }.items():
            pooled = partial(plain, **options)
            yield costs(f"{case} ({P}, {R})", pooled, "the plain histogram", plain)
    small = partial(lbpbook.lbp_histogram, photograph(2048), workers=1)
    pooled = partial(small, regions=superpixels(2048, 10_000))
    yield costs(
        "10,000 regions in 4 megapixels (8, 1)", pooled, "the plain histogram", small
    )
    wide, narrow = (
        partial(lbpbook.lbp_hf_map, image[:512, :512], window=window, workers=1)
        for window in (127, 15)
    )
    yield costs("map of 512 × 512, window 127", wide, "window 15", narrow)
    if not find_spec("fastlbp"):
        yield "skipped: fastlbp is not installed"
        return
    from fastlbp import run_fastlbp

    P, R = zip(*SCALES, strict=True)
    ours = partial(lbpbook.lbp_histogram, image, P, R, "riu2", grid=(64, 64), workers=2)
    theirs = partial(run_fastlbp, image, list(R), list(P), 64, 2, verbosity=0)
    with TemporaryDirectory() as folder, chdir(folder):
        case = "64-pixel patches, 3 scales, 2 cores"
        yield faster(case, ours, {"fastlbp": theirs}, image.size)


def later_descriptors() -> Iterator[str]:
    """CLBP, MRELBP, texture_descriptor and MR8 on one thread"""
    image = photograph()
    for completed, plain in (
        (lbpbook.clbp_histogram, lbpbook.lbp_histogram),
        (lbpbook.clbp_hf, lbpbook.lbp_hf),
    ):
        for P, R in SCALES:
            ours, base = (
                partial(f, image, P, R, workers=1) for f in (completed, plain)
            )
            yield costs(f"{completed.__name__} ({P}, {R})", ours, plain.__name__, base)
    for case, given in {
        "uint8": image,
        **wide_photographs(),
        "128 × 128": tiles(1, 128)[0],
    }.items():
        ours = partial(lbpbook.mrelbp_histogram, given, workers=1)
        theirs = {"NumPy and SciPy": partial(scipy_mrelbp, given)}
        yield faster(f"mrelbp_histogram, {case}", ours, theirs, given.size)
        best = partial(lbpbook.texture_descriptor, given, workers=1)
        yield costs(f"texture_descriptor, {case}", best, "mrelbp_histogram", ours)
    robust = partial(lbpbook.mrelbp_histogram, image, workers=1)
    textons = lbpbook.mr8.learn_textons(tiles(24, 128), range(24))
    mr8 = partial(lbpbook.mr8.histogram, image, textons, workers=1)
    yield costs("MR8 with 240 textons", mr8, "mrelbp_histogram", robust)


def distances() -> Iterator[str]:
    """2000 × 480 distances between vectors of 555 bins, on one thread"""
    histograms = lbpbook.lbp_histogram(tiles(2480, 64), 24, 3)
    samples, models = histograms[:2000], histograms[2000:]
    peers = {
        "l1": {"SciPy": partial(cdist, samples, models, "cityblock")},
        "chi2": {"scikit-learn": partial(additive_chi2_kernel, samples, models)},
        "log_likelihood": {
            "a BLAS product": lambda: -samples @ np.log(np.maximum(models, 1e-6)).T
        },
    }
    with threadpool_limits(1):
        for metric, theirs in peers.items():
            ours = partial(
                lbpbook.pairwise_distances, samples, models, metric, workers=1
            )
            yield faster(metric, ours, theirs)
