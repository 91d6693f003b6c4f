"""Read files upright, at their own depth, with the masks that they declare."""

import os
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from io import BufferedReader

from numpy.typing import NDArray

from .._engine.threads import count_workers
from . import _files
from ._files import IMAGE_SUFFIXES, MAX_PIXELS, NotAPictureError, suffix_of
from ._page import Request

File = str | os.PathLike[str]
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PAGED = (*_TIFF, b"\x89PNG", b"GIF8")


def read_image(
    path: File,
    *,
    channels: bool = False,
    nodata: float | None = None,
    max_pixels: int = MAX_PIXELS,
) -> NDArray:
    """Read a file that holds one picture: upright, at its own depth, and as grey.

    Parameters
    ----------
    path : path-like
        A picture in a format of :doc:`/reference/command-line`. A damaged file, or
        one with several pages, raises ValueError.
    channels : bool, optional
        Keep red, green and blue, or a TIFF's bands. Grey gives three equal channels.
    nodata : float, optional
        Mask this value, as if the file declared it. NaN masks infinity too.
    max_pixels : int, optional
        A larger picture is refused from its header; each band counts. For formats
        other than PNG and TIFF, ``PIL.Image.MAX_IMAGE_PIXELS`` applies as well.

    Returns
    -------
    ndarray of shape (H, W), or (H, W, C) with `channels`
        Possibly read-only. It is a masked array if some pixels are fully
        transparent, have a TIFF's nodata value, or are hidden by its mask page.

    Examples
    --------
    >>> import lbpbook.io, skimage.data
    >>> lbpbook.io.read_image(f"{skimage.data.__path__[0]}/astronaut.png").shape
    (512, 512)
    """
    pages = _pages(os.fsdecode(path), Request(channels, nodata, max_pixels))
    image = next(pages)
    if next(pages, None) is not None:
        raise ValueError(f"{path}: it has several pages. Use lbpbook.io.read_pages.")
    return image


def read_pages(
    path: File,
    *,
    channels: bool = False,
    nodata: float | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Iterator[NDArray]:
    """Read each plane of a TIFF stack or frame of an animation, but no thumbnail.

    Parameters
    ----------
    path, channels, nodata, max_pixels
        As for `read_image`, whose result is yielded for one page at a time.

    Examples
    --------
    >>> import lbpbook.io, skimage.data
    >>> len(list(lbpbook.io.read_pages(f"{skimage.data.__path__[0]}/multipage.tif")))
    2
    """
    return _pages(os.fsdecode(path), Request(channels, nodata, max_pixels))


def read_frames(
    path: File,
    *,
    channels: bool = False,
    nodata: float | None = None,
    progress: bool | None = None,
    max_pixels: int = MAX_PIXELS,
    workers: int | None = 1,
) -> Iterator[NDArray]:
    """Read a clip one frame at a time: a video, or a picture file with pages.

    Parameters
    ----------
    path : path-like
        A local file. A cut or damaged one may raise ValueError only at its end.
    channels, nodata, max_pixels
        As for `read_image`.
    progress : bool, optional
        Show a video's progress on stderr. By default a terminal does after 2 seconds.
    workers : int or None, optional
        Threads that convert a video's frames ahead of the caller; None for every core.

    Yields
    ------
    ndarray of shape (H, W), or (H, W, C) with `channels`
        Each page, or each stored frame of the first video track as a player turns
        it: uint8 up to 8 bits and uint16 above, from 0 to ``2**depth - 1``.

    Examples
    --------
    >>> import lbpbook.io, skimage.data
    >>> next(lbpbook.io.read_frames(f"{skimage.data.__path__[0]}/multipage.tif")).shape
    (15, 10)
    """
    name = os.fsdecode(path)
    request = Request(channels, nodata, max_pixels, True, count_workers(workers))
    if "://" in name and not os.path.exists(name):
        raise ValueError(f"path must be a local file: download {name} first.")
    with _open(name) as file:
        if file.read(4) in _PAGED or suffix_of(name) in IMAGE_SUFFIXES:
            return _pages(name, request)
    if name.lower().endswith(_files.SCAN_SUFFIXES):
        raise ValueError(f"{name}: read it with its own library, and pass the array.")
    if find_spec("av") is None:
        raise ImportError('Reading video needs PyAV: pip install "lbpbook[video]".')
    return import_module("._video", __package__).frames(name, request, progress)


def _open(name: str) -> BufferedReader:
    if not os.path.isfile(name) and os.path.exists(name):  # A pipe would never open.
        raise NotAPictureError(f"{name}: it is not a regular file.")
    return open(name, "rb")


def _pages(name: str, request: Request) -> Iterator[NDArray]:
    file, suffix, page = _open(name), suffix_of(name), None
    try:
        with file:
            if suffix in _files.FOREIGN_SUFFIXES:
                raise ValueError(f"{suffix} pictures cannot be read. Use PNG or TIFF")
            if not (head := file.peek(4)[:4]):
                raise NotAPictureError("the file is empty")
            decoder = "._tiff" if head in _TIFF else "._pillow"  # Imported on need.
            for page in import_module(decoder, __package__).pages(file, request):
                yield page
        if page is None:
            raise ValueError("it holds only previews or masks")
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # Each decoder has its own kinds for bad data.
        other = isinstance(error, NotAPictureError) and suffix not in IMAGE_SUFFIXES
        kind = NotAPictureError if other else ValueError
        raise kind(f"{name}: {str(error).rstrip('.')}.") from error
