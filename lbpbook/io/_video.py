"""Video through PyAV, refusing what FFmpeg would conceal or take for the end."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile
from threading import local
from typing import Any

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import NDArray
from tqdm import tqdm

from .._engine.ahead import map_stream
from .._engine.luma import luma
from ._page import Request

# Only formats that are one file, so that no playlist can lead elsewhere.
_FORMATS = "asf,avi,dv,flv,h264,hevc,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg"
_LOCAL = {"protocol_whitelist": "file", "format_whitelist": f"{_FORMATS},yuv4mpegpipe"}
# Before version 19, PyAV refused a file whose title was not UTF-8.
_LENIENT: Any = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}
_DEPTHS = {8: ("", "u1"), 32: ("f32le", "<f4")}
_COVER_ART = av.stream.Disposition.attached_pic
# Values of FFmpeg's AVColorRange, and of AVColorSpace where Y' is BT.601 luma already.
_LIMITED, _FULL, _BT601_MATRICES = 1, 2, (2, 5, 6)
# An H.264 sequence header (high profiles) whose chroma_format_idc is 0.
_GREY_H264 = re.compile(
    rb"(?s)(?:\A\x01.{7}|\x00\x00\x01)[\x27\x47\x67][\x64\x6e\x7a\xf4]..[\xc0-\xff]"
)


def frames(name: str, request: Request, progress: bool | None) -> Iterator[NDArray]:
    quiet, delay = (None, 2) if progress is None else (not progress, 0)
    style: Any = {"unit": "frame", "disable": quiet, "delay": delay, "leave": False}
    try:  # Without "file:", a colon in the name would name a protocol.
        with av.open(f"file:{name}", container_options=_LOCAL, **_LENIENT) as container:
            tracks = container.streams.video
            stream = next((s for s in tracks if not s.disposition & _COVER_ART), None)
            if stream is None or (codec := stream.codec_context) is None:
                raise EOFError("it has no video track that PyAV can decode")
            request.check_size(codec.height, codec.width)
            codec.thread_count = 1  # With more, some errors go unreported.
            yield from tqdm(_convert(stream, request), total=stream.frames, **style)
    except (av.FFmpegError, EOFError) as error:
        raise ValueError(
            f"{name} is truncated, damaged or not a video file: "
            f"{getattr(error, 'strerror', error)}. Copy or export the video again."
        ) from error
    except ValueError as error:
        raise ValueError(f"{name}: {error}.") from error


def _decode(stream: Any) -> Iterator[Any]:
    packets, count, usual = _packets(stream, stream.container), 0, ""
    if stream.container.format.name == "mpegts":  # A broadcast may start anywhere.
        packets = dropwhile(lambda packet: not packet.is_keyframe, packets)
    decoded = chain.from_iterable(map(stream.decode, chain(packets, [None])))
    for count, frame in enumerate(decoded, 1):
        if frame.is_corrupt:
            raise EOFError(f"frame {count - 1} is incomplete")
        layout = f"{frame.width}x{frame.height} at {_depth(frame)} bits"
        if layout != (usual := usual or layout):
            raise ValueError(
                f"frame {count - 1} is {layout}, but those before it are {usual}. "
                "Split the video there, or export it at one size and depth"
            )
        yield frame
    if count == 0:
        raise EOFError("it holds no frames")


def _packets(stream: Any, container: Any) -> Iterator[Any]:
    """Yield the stream's packets, then compare them with the declared length."""
    kind, size = container.format.name, container.size
    # Unlike stream.frames, the index leaves out what an edit list drops.
    listed = (stream.duration or 0) if kind == "mxf" else len(stream.index_entries)
    count, last_byte, end = 0, 0, 0.0
    by_time = kind in ("matroska,webm", "flv")  # Their sound may outlast the picture.
    for packet in container.demux() if by_time else container.demux(stream):
        if by_time and packet.pts is not None:
            end = max(end, (packet.pts + (packet.duration or 0)) * packet.time_base)
        if packet.stream is stream and packet.size:  # An empty one would end decoding.
            if packet.is_corrupt:
                raise EOFError(f"data is missing after {count} frames")
            count, last_byte = count + 1, (packet.pos or 0) + packet.size
            yield packet
    seconds = (container.duration or 0) / av.time_base
    slack = 0.02 * seconds + 1 / (stream.guessed_rate or 1)  # Recorders round it up.
    is_cut = {
        # FFmpeg shortens or drops the duration of these when bytes are missing.
        "avi": 0 < (stream.duration or 0) < stream.frames < 1 << 30,
        "asf": seconds == 0,
        "mpegts": size % 188 and size % 192,  # The two sizes of its packets.
        "yuv4mpegpipe": last_byte != size,
    }
    if count < listed or is_cut.get(kind) or (by_time and end + slack < seconds):
        raise EOFError(f"it stops after {count} frames, short of its declared length")


def _convert(stream: Any, request: Request) -> Iterator[NDArray]:
    codec, decoded, own = stream.codec_context, _decode(stream), local()
    turn = _orientation(first := next(decoded))
    # FFmpeg hands grey H.264 over as YUV. Stretching its range would clip it.
    grey = codec.name == "h264" and bool(_GREY_H264.search(codec.extradata or b""))

    def convert(frame: Any) -> NDArray:
        own.scaler = getattr(own, "scaler", None) or VideoReformatter()
        return request.finish(_pixels(frame, own.scaler, grey, request.channels), turn)

    # Decoding keeps pace with a few threads, and small frames are not worth one.
    workers = min(request.workers, 4, 1 + first.width * first.height // 2**18)
    return map_stream(convert, chain([first], decoded), workers)


def _depth(frame: Any) -> int:
    depth = max(8, *(component.bits for component in frame.format.components))
    return frame.format.bits_per_pixel if frame.format.is_bayer else depth


def _pixels(frame: Any, scaler: Any, grey: bool, channels: bool) -> NDArray:
    """Copy a frame as luma where that will do, and else as RGB, over the full range."""
    rgb, depth = frame.format.is_rgb or frame.format.has_palette, _depth(frame)
    grey = not rgb and (grey or len(frame.format.components) < 3)
    full = rgb or grey or frame.color_range == _FULL or "yuvj" in frame.format.name
    grey = grey or (frame.colorspace in _BT601_MATRICES and not rgb and not channels)
    # The same levels on every processor. Eight-bit luma needs no rounding.
    rounding = 0 if grey and depth == 8 else Interpolation.ACCURATE_RND
    suffix, dtype = _DEPTHS.get(depth, (f"{depth}le", "<u2"))
    made = scaler.reformat(
        frame,
        format=("gray" if grey else "gbrp") + suffix,
        src_color_range=_FULL if full else _LIMITED,
        dst_color_range=_FULL,
        interpolation=Interpolation.BILINEAR | Interpolation.BITEXACT | rounding,
        threads=1,
    )
    *others, last = (np.frombuffer(plane, dtype) for plane in made.planes)  # G, B, R.
    pixels = last.copy() if made is frame else last  # The decoder still reads its own.
    if others:
        pixels = np.stack([last, *others], -1) if channels else luma(last, *others)
    return pixels.reshape(frame.height, -1, *pixels.shape[1:])[:, : frame.width]


def _orientation(frame: Any) -> int:
    """The EXIF orientation that matches the frame's display matrix."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    # A player shows the stored pixel (x, y) at (ax + cy, bx + dy).
    a, b, c, d = np.frombuffer(matrix, np.int32)[[0, 1, 3, 4]].tolist()
    swapped = abs(b) > abs(a)
    return ((5, 6), (8, 7))[b < 0][c < 0] if swapped else ((1, 2), (4, 3))[d < 0][a < 0]
