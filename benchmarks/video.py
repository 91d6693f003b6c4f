"""The video operators."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from numpy.typing import NDArray
from skimage import data

import lbpbook

from .peers import numpy_vlbp, skimage_top
from .samples import busy_clip, still_clip
from .timing import costs, faster


def video() -> Iterator[str]:
    """100 synthetic frames of 288 × 352 on one thread, and 720p files"""
    for name, clip in (("busy", busy_clip()), ("nearly still", still_clip())):
        theirs = {"NumPy": partial(numpy_vlbp, clip)}
        for method in ("basic", "riunu2"):
            ours = partial(lbpbook.vlbp_histogram, clip, method=method, workers=1)
            yield faster(f"VLBP(1, 4, 1) {method}, {name}", ours, theirs, clip.size)
        ours = partial(lbpbook.lbp_top_histogram, clip, workers=1)
        theirs = {"scikit-image": partial(skimage_top, clip)}
        yield faster(f"LBP-TOP, {name}", ours, theirs, clip.size)
    clip = busy_clip()
    plain = partial(lbpbook.vlbp_histogram, clip, workers=1)
    for case, call in {
        "frame by frame": lambda: lbpbook.vlbp_histogram(iter(clip), workers=1),
        "float32": partial(lbpbook.vlbp_histogram, clip.astype("f4"), workers=1),
        "VLBP(2, 8, 2)": partial(plain, L=2, P=8, R=2),
        "labels": partial(lbpbook.volume_local_binary_pattern, clip, workers=1),
        "vlbp_hf": partial(lbpbook.vlbp_hf, clip, workers=1),
    }.items():
        yield costs(case, call, "VLBP(1, 4, 1)", plain)
    yield from _files()


def write_video(
    path: Path, frames: Sequence[NDArray] | NDArray, layout: str, colorspace: int = 2
) -> None:
    """As H.264. FFmpeg's `colorspace` is 1 for BT.709, and 2 for no tag."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, options={"preset": "veryfast"})
        codec = stream.codec_context
        codec.height, codec.width, codec.colorspace = *frames[0].shape[:2], colorspace
        for frame in map(np.ascontiguousarray, frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, layout)))
        container.mux(stream.encode())


def _files() -> Iterator[str]:
    """A synthetic pan across a colour photograph, 100 frames long."""
    scene = np.tile(data.astronaut(), (2, 3, 1))
    frames = [scene[t : t + 720, 2 * t : 2 * t + 1280] for t in range(100)]
    with TemporaryDirectory() as folder:
        for tag, colorspace in (("untagged", 2), ("BT.709", 1)):
            path = Path(folder, f"{tag}.mp4")
            write_video(path, frames, "rgb24", colorspace)
            for workers in (1, 2):
                ours = partial(lbpbook.vlbp_histogram, path, workers=workers)
                decode = partial(_decode_to_grey, path, workers)
                case = f"720p H.264, {tag}, workers={workers}"
                yield costs(case, ours, "decoding to grey", decode)


def _decode_to_grey(path: Path, workers: int) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = workers
        for frame in container.decode(video=0):
            frame.reformat(format="gray", threads=workers).to_ndarray()
