"""Whether time grows no faster than the input."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.array as da
import tifffile
from numpy.typing import NDArray
from PIL import Image

import lbpbook
from lbpbook.estimators import DefectDetector, TextureClassifier

from .samples import busy_clip, photograph, superpixels, tiles
from .timing import Call, costs


def _image(size: int) -> NDArray:
    return photograph(2500, 2000 * size)


def _small(size: int) -> NDArray:
    return photograph(500, 1000 * size)


def _clip(size: int) -> NDArray:
    return busy_clip(100 * size)


def _regions(size: int) -> Call:
    side = round(2000 * size**0.5)
    regions = superpixels(side, 2500 * size)
    return partial(lbpbook.lbp_histogram, photograph(side), regions=regions, workers=1)


def _distances(size: int) -> Call:
    rows = lbpbook.lbp_hf(tiles(4000 * size))
    return partial(lbpbook.nearest_neighbor, rows, rows[:500], "l1", workers=1)


def _dask(size: int) -> Call:
    lazy = da.from_array(_image(size), 500)
    return lambda: lbpbook.lbp_hf(lazy).compute(scheduler="synchronous")


def _path(name: str, make: Callable, **options: object) -> Callable[[int], Call]:
    return lambda size: partial(
        getattr(lbpbook, name), make(size), workers=1, **options
    )


def _method(
    name: str, method: str, make: Callable, *more: object
) -> Callable[[int], Call]:
    run = getattr(lbpbook.descriptor(name), method)
    return lambda size: partial(run, make(size), *more, workers=1)


def _windows(size: int) -> Call:
    clip, top = _clip(size), lbpbook.descriptor("lbp-top")
    return lambda: list(top.over_time(clip, 25, workers=1))


def _files(folder: str, size: int) -> Call:
    paths = [Path(folder, f"{k}.png") for k in range(300 * size)]
    for path, tile in zip(paths, tiles(len(paths)), strict=True):
        Image.fromarray(tile).save(path)
    return partial(lbpbook.lbp_hf, paths, workers=1)


def _pages(folder: str, size: int) -> Call:
    tifffile.imwrite(path := Path(folder, f"{size}.tif"), tiles(200 * size, 128))
    return partial(lbpbook.lbp_hf, path, workers=1)


def _classifier(size: int) -> Call:
    model = TextureClassifier(workers=1).fit(tiles(20, 64), range(20))
    return partial(model.predict, tiles(10 * size, 64))


def _detector(size: int) -> Call:
    model = DefectDetector(workers=1).fit([photograph(256)])
    return partial(model.predict, [_small(size)])


def scaling() -> Iterator[str]:
    """ten times the input, on one thread"""
    folder = TemporaryDirectory()
    paths = {
        "image": _path("lbp_hf", _image),
        "float image": _path("lbp_hf", lambda size: _image(size) / 255),
        "Fortran image": _path("lbp_hf", lambda size: _image(size).T),
        "labels": _path("local_binary_pattern", _image, P=8, R=1),
        "stack": _path("lbp_hf", lambda size: tiles(8000 * size)),
        "list": _path("lbp_hf", lambda size: list(tiles(8000 * size))),
        "regions": _regions,
        "map": _path("lbp_hf_map", _small, step=2),
        "CLBP": _path("clbp_histogram", _image),
        "MRELBP": _path("mrelbp_histogram", _small),
        "texture_descriptor": _path("texture_descriptor", _small),
        "VLBP": _path("vlbp_histogram", _clip),
        "streamed VLBP": _path("vlbp_histogram", lambda size: list(_clip(size))),
        "LBP-TOP": _path("lbp_top_histogram", _clip),
        "LBP-TOP in a grid, streamed": _path(
            "lbp_top_histogram", lambda size: list(_clip(size)), grid=(4, 4, 4)
        ),
        "time windows": _windows,
        "lbp_3d": _path("lbp_3d_histogram", lambda size: busy_clip(20 * size)),
        "LTP": _method("ltp", "__call__", _image),
        "LPQ": _method("lpq", "__call__", _small),
        "map of CLBP": _method("clbp", "map", _small, 31, 8),
        "lighting chain": _path("normalize_lighting", _small),
        "files": partial(_files, folder.name),
        "pages": partial(_pages, folder.name),
        "TextureClassifier": _classifier,
        "DefectDetector": _detector,
        "nearest_neighbor": _distances,
        "Dask": _dask,
    }
    with folder:
        for name, path in paths.items():
            yield costs(name, path(10), "a tenth", path(1))
