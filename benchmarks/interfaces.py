"""The command line with its start-up, and Dask on its threads."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.array as da
from PIL import Image

import lbpbook

from .samples import busy_clip, photograph, tiles
from .timing import best_time, costs, duration

_DECODE = """
import pathlib, sys, numpy, PIL.Image
for path in pathlib.Path(sys.argv[1]).glob("*.png"):
    numpy.asarray(PIL.Image.open(path))
"""


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def command() -> Iterator[str]:
    """lbpbook features on a folder of PNGs, against a script that only decodes them"""
    for count, side in ((5000, 128), (100, 1024)):
        with TemporaryDirectory() as folder:
            for k, tile in enumerate(tiles(count, side)):
                Image.fromarray(tile).save(Path(folder, f"{k}.png"), compress_level=3)
            out = Path(folder, "features.csv")
            run = partial(python, "-m", "lbpbook", "features", folder, "-o", out)
            decode = partial(python, "-c", _DECODE, folder)
            for workers in (1, 2):
                case = f"{count} of {side} × {side}, --workers {workers}"
                yield costs(
                    case, partial(run, "--workers", workers), "decoding", decode
                )


def start_up() -> Iterator[str]:
    """each subcommand in a new process, with next to nothing to do"""
    with TemporaryDirectory() as folder:
        for k, tile in enumerate(tiles(4, 64)):
            Path(folder, f"{k % 2}").mkdir(exist_ok=True)
            Image.fromarray(tile).save(Path(folder, f"{k % 2}", f"{k}.png"))
        model, picture = Path(folder, ".model.npz"), Path(folder, ".demo.png")
        for words in (
            ["features", folder, "-o", "-"],
            ["train", folder, "-o", model],
            ["predict", model, folder],
            ["demo", "-o", picture],
            ["datasets"],
            ["reproduce", "--help"],
        ):
            time = best_time(partial(python, "-m", "lbpbook", *words))
            yield f"{words[0]:44} {duration(time)}"


def _compute(function: Callable, lazy: da.Array) -> object:
    return function(lazy).compute()


def dask() -> Iterator[str]:
    """Dask arrays on the threaded scheduler, against NumPy arrays"""
    image, stack, clip = photograph(8192), tiles(64_000), busy_clip(500)
    scales = {"P": (8, 16, 24), "R": (1, 2, 3)}
    for case, function, array, chunks in (
        ("lbp_hf, 64 megapixels", partial(lbpbook.lbp_hf, **scales), image, 2048),
        ("clbp_histogram, 64 megapixels", lbpbook.clbp_histogram, image, 2048),
        ("lbp_hf, 64,000 tiles", lbpbook.lbp_hf, stack, (4000, -1, -1)),
        ("vlbp_histogram, 500 frames", lbpbook.vlbp_histogram, clip, (50, -1, -1)),
    ):
        lazily = partial(_compute, function, da.from_array(array, chunks))
        yield costs(case, lazily, "NumPy", partial(function, array))
