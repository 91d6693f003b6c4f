"""Each feature through each of its interfaces, on a small input and a large one.

A cell is the processor time of a way in, over that of the bare function on the same
pixels plus, if they come from files, that of decoding them with Pillow or PyAV.
"""

import contextlib
import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

import av
import dask.array as da
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage import data

import lbpbook
from lbpbook import cli, estimators
from lbpbook._descriptors.registry import descriptor_names
from lbpbook.io import read_image, to_grey
from lbpbook.patterns import Code, Descriptor, planes, ring

from .samples import busy_clip, superpixels
from .timing import Call, best_time, duration
from .video import write_video

OWN = Descriptor(
    "own", [[Code("sign", ring(6, 1.5, 0), ring(6, 3, 0))]], planes=[planes.median(3)]
)
#: How many items there are, and the size of each.
PICTURES = {"small": (150, 45, 61), "large": (2, 901, 1203)}
CLIPS = {"small": (12, 15, 46, 62), "large": (1, 60, 288, 352)}
FORMATS = {
    "png": {},
    "jpg": {"quality": 90},
    "tif": {},
    "lzw.tif": {"compression": "tiff_lzw"},
    "zip.tif": {"compression": "tiff_adobe_deflate"},
    "bmp": {},
    "dib": {},
    "webp": {},
}


class Input(NamedTuple):
    stack: NDArray
    folder: Path
    paths: list[Path]
    #: The time that it takes to decode the files.
    decoding: float


#: A name, the time of the bare function, and each cell's multiple of its baseline.
Row = tuple[str, float, dict[str, float]]
_time = partial(best_time, budget=0.01, clock=process_time)


def _pictures(count: int, height: int, width: int) -> NDArray:
    scene = np.tile(np.hstack([data.coffee()[:300], data.chelsea()]), (4, 2, 1))
    return np.array([scene[k:, 5 * k :][:height, :width] for k in range(count)])


def _saved(stack: NDArray, folder: Path, suffix: str) -> Input:
    """Put the items in two subfolders, as if of two classes."""
    paths = [folder / f"{k % 2}" / f"{k}.{suffix}" for k in range(len(stack))]
    for path, item in zip(paths, stack, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == "mp4":
            write_video(path, item, "gray")
        else:
            Image.fromarray(item).save(path, compress_level=1, **FORMATS[suffix])
    return Input(stack, folder, paths, _time(lambda: [*map(_decode, paths)]))


def _decode(path: Path) -> object:
    if path.suffix != ".mp4":
        with Image.open(path) as image:
            return np.asarray(image)
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return [f.reformat(format="gray", threads=1) for f in container.decode(video=0)]


def _command(*words: object) -> None:
    """In this process, so without the start-up that the command suite includes."""
    with (
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        cli.main([*map(str, words), "--workers", "1"], standalone_mode=False)


def _row(
    name: str, bare: Call, given: Input, ways: dict[str, Call], files: dict[str, Call]
) -> Row:
    # A first call compiles the kernels' programs, or imports what it needs.
    for call in (bare, *ways.values()):
        call()
    time = _time(bare)
    cells = {way: _time(call) / time for way, call in ways.items()}
    cells |= {way: _time(call) / (time + given.decoding) for way, call in files.items()}
    return name, time, cells


def _descriptor(name: str, given: Input) -> Row:
    stack, found = given.stack, lbpbook.descriptor(name)
    size, ndim = stack.shape[1:][: found.ndim], found.ndim
    run = partial(found, workers=1)
    kind = estimators.LBPTransformer if ndim == 2 else estimators.VLBPTransformer
    transform = kind(name, workers=1).transform
    regions = superpixels(max(size), max(size) // 15)[: size[-2], : size[-1]]
    lazy = da.from_array(stack, (50, *(512,) * (stack.ndim - 1)))
    ways = {
        "loop": lambda: [*map(run, stack)],
        "list": partial(run, list(stack)),
        "estimator": partial(transform, stack),
        "Dask": lambda: run(lazy).compute(scheduler="synchronous"),
        "mask": partial(run, stack, mask=regions > 1),
        "grid": partial(run, stack, grid=(2,) * ndim),
        "regions": partial(run, stack, regions=regions),
        "labels": partial(found.labels, stack, workers=1),
        "map": partial(found.map, stack, 32, 32, workers=1),
    }
    if ndim == 3:
        ways["frames"] = lambda: [run(iter(clip)) for clip in stack]
        ways["over_time"] = lambda: [
            [*found.over_time(c, 10, 5, workers=1)] for c in stack
        ]
    table = given.folder.with_suffix(".npz")
    files = {
        "paths": partial(run, given.paths),
        "est. paths": partial(transform, given.paths),
        "command": partial(_command, "features", given.folder, "-d", name, "-o", table),
    }
    return _row(found.name, partial(run, stack), given, ways, files)


def _models(given: Input) -> Iterator[Row]:
    stack, folder, paths, _ = given
    file, classes = folder.with_suffix(".npz"), np.arange(len(stack)) % 2
    out = ["-o", folder.with_suffix(".csv")]
    for model, flags in (
        (estimators.TextureClassifier(workers=1), []),
        (estimators.DefectDetector(workers=1), ["--flawless"]),
    ):
        for step, method, words in (
            ("fit", partial(model.fit, y=classes), ["train", "-o", file, *flags]),
            ("predict", model.predict, ["predict", file, *out]),
        ):
            name, bare = f"{type(model).__name__}.{step}", partial(method, stack)
            files = {
                "paths": partial(method, paths),
                "command": partial(_command, *words, folder),
            }
            stored = {
                "save": partial(estimators.save_model, model, file),
                "load": partial(estimators.load_model, file),
            }
            yield _row(name, bare, given, stored if step == "fit" else {}, files)


def _functions(given: Input) -> Iterator[Row]:
    mask = np.hypot(*np.indices(given.stack.shape[1:3])) > 20
    for function in (lbpbook.normalize_lighting, lbpbook.texture_pyramid):

        def each(items: Any, run: Callable = function, **options: Any) -> object:
            return [run(item, workers=1, **options) for item in items]

        bare, files = partial(each, given.stack), {"paths": partial(each, given.paths)}
        ways = {"mask": partial(bare, mask=mask)}
        yield _row(function.__name__, bare, given, ways, files)


def _format(suffix: str, given: Input) -> Row:
    time = _time(lambda: [read_image(path, channels=True) for path in given.paths])
    grey = _time(lambda: [*map(read_image, given.paths)])
    cells = {"colour": time / given.decoding, "grey": grey / given.decoding}
    return f"read_image, {suffix}", given.decoding, cells


def _rows(size: str, root: Path) -> Iterator[Row]:
    pictures, (count, frames, height, width) = _pictures(*PICTURES[size]), CLIPS[size]
    clips = busy_clip(count * frames)[:, :height, :width].reshape(CLIPS[size])
    grey = _saved(to_grey(pictures), root / "grey", "png")
    colour = _saved(pictures, root / "colour", "png")
    video = _saved(clips, root / "video", "mp4")
    for name in (*descriptor_names(2), f"{__name__}:OWN"):
        yield _descriptor(name, colour if lbpbook.descriptor(name).channels else grey)
    for name in descriptor_names(3):
        yield _descriptor(name, video)
    yield from _functions(grey)
    yield from _models(_saved(pictures[:30], root / "few", "jpg"))
    for k, suffix in enumerate(FORMATS):
        yield _format(suffix, _saved(pictures, root / f"{k}", suffix))


def features() -> Iterator[str]:
    """each way in, as a multiple of the bare function plus decoding, on one thread"""
    cells, heading = [], ""
    for size in PICTURES:
        with TemporaryDirectory() as root:
            for name, time, row in _rows(size, Path(root)):
                line = f"{size:35}" + "".join(f"{way:>11}" for way in row)
                if line != heading:
                    yield (heading := line)
                ratios = "".join(f"{ratio:11.2f}" for ratio in row.values())
                yield f"{name:26}{duration(time)}{ratios}"
                cells += [(ratio, name, way, size) for way, ratio in row.items()]
    yield "The worst cells:"
    for ratio, *cell in sorted(cells, reverse=True)[:12]:
        yield f"{', '.join(cell):44} {ratio:6.1f}×"
