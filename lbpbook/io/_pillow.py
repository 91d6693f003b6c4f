"""Every picture format but TIFF: Pillow, and imagecodecs where Pillow loses bits."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, features

from ._files import NotAPictureError
from ._page import ORIENTATION_TAG, TRUNCATED, Request, hide

# Pillow also opens documents, icons and data files, some through other programs.
# DIB and TGA have no signature, so they are tried last.
_FORMATS = ["JPEG", "PNG", "BMP", "PPM", "GIF", "SUN", "WEBP", "JPEG2000", "QOI", "PCX"]
_FORMATS += ["AVIF"] * ("avif" in features.modules) + ["DIB", "TGA"]
_PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "F")
_NETPBM_HEADER = re.compile(rb"P[56](?:(?:\s|#[^\r\n]*+)+(\d+)){3}\s")


def pages(file: Any, request: Request) -> Iterator[NDArray]:
    return (_png if file.peek(4).startswith(b"\x89PNG") else _frames)(file, request)


def _png(file: Any, request: Request) -> Iterator[NDArray]:
    data, chunks, at = file.read(), set[bytes](), 8
    while b"IEND" not in chunks:  # Searching the bytes would add a fifth to the time.
        if at + 8 > len(data):
            raise ValueError(TRUNCATED)
        chunks.add(data[at + 4 : at + 8])
        at += 12 + int.from_bytes(data[at : at + 4])
    width, height, bits = struct.unpack_from(">IIB", data, 16)
    request.check_size(height, width)
    count, orientation, codecs = 1, 1, import_module("imagecodecs")
    if chunks & {b"acTL", b"eXIf"}:  # It may be animated, or turned.
        image = import_module("PIL.PngImagePlugin").PngImageFile(BytesIO(data))
        if "exif" not in image.info and image.n_frames == 1:
            image.load()  # The EXIF data may follow the pixels.
        count, orientation = image.n_frames, _orientation(image)
    if count > 1 and bits < 16:
        return (yield from _frames(BytesIO(data), request))
    request.check_size(count, height, width)  # Deep frames are decoded all at once.
    for frame in codecs.apng_decode(data) if count > 1 else [codecs.png_decode(data)]:
        yield request.finish(_apply_alpha(frame), orientation)


def _frames(file: Any, request: Request) -> Iterator[NDArray]:
    start = file.read(1024)
    try:
        image: Any = Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise ValueError(f"{error} Raise PIL.Image.MAX_IMAGE_PIXELS") from None
    except Exception as error:  # A text can begin as a picture does: "BMI", "P1 ".
        if start.startswith(b"\xff\xd8\xff"):
            raise ValueError("it is damaged or has over 8 bits. Use PNG") from error
        raise NotAPictureError("its content is in no known picture format") from error
    request.check_size(image.height, image.width)
    file.seek(0)
    data = file.read() if image.format in ("BMP", "GIF", "JPEG2000", "PPM") else b""
    # Pillow takes a GIF that was cut between two frames for a shorter one.
    if image.format == "GIF" and b"\0;" not in data.rstrip(b"\0")[-256:]:
        raise ValueError(TRUNCATED)
    # A phone's MPO holds previews and depth maps after the photograph: not pages.
    for index in range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)):
        image.seek(index)
        pixels = _decode(image, data, request.channels or request.nodata is not None)
        if image.format in ("BMP", "DIB", "TGA") and image.mode == "RGBA":
            pixels = pixels if pixels[..., 3].any() else pixels[..., :3]  # Padding.
        yield request.finish(_apply_alpha(pixels), _orientation(image))


def _decode(image: Any, data: bytes, colour: bool) -> NDArray:
    kind, mode = image.format, image.mode
    if kind == "JPEG2000" and mode in ("RGB", "RGBA", "LA"):  # Pillow keeps 8 bits.
        return import_module("imagecodecs").jpeg2k_decode(data)
    if kind == "BMP" and mode in ("1", "L"):  # It garbles a short palette of greys.
        tinted = BytesIO(data[: 14 + data[14]] + b"\1" + data[15 + data[14] :])
        return np.asarray(Image.open(tinted)) * np.uint8(255 if mode == "1" else 1)
    if header := _NETPBM_HEADER.match(data):  # It would rescale the values.
        shape = (image.height, image.width, len(image.getbands()))
        dtype = np.dtype(">u2" if int(header[1]) > 255 else "u1")
        if len(data) < header.end() + np.prod(shape) * dtype.itemsize:
            raise ValueError(TRUNCATED)
        return np.ndarray(shape, dtype, data, header.end()).astype(dtype.char)
    if mode == "1" or (mode == "RGB" and not (colour or "transparency" in image.info)):
        image = image.convert("L")  # The same as to_grey, and faster.
    elif mode not in _PLAIN_MODES or "transparency" in image.info:
        image = image.convert("RGBA")
    return np.asarray(image, np.uint16 if (kind, mode) == ("PPM", "I") else None)


def _apply_alpha(pixels: NDArray) -> NDArray:
    has_alpha = pixels.shape[2:] in ((2,), (4,))
    return hide(pixels[..., :-1], pixels[..., -1:] == 0) if has_alpha else pixels


def _orientation(image: Any) -> int:
    if data := image.info.get("exif"):
        with suppress(SyntaxError, struct.error):  # Viewers ignore damaged EXIF too.
            (exif := Image.Exif()).load(data)
            return exif.get(ORIENTATION_TAG, 1)
    return 1
