"""TIFF through tifffile, which keeps every depth and knows the declared axes."""

import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader, FileIO
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tifffile import PHOTOMETRIC, TiffFile, TiffPageSeries

from ._page import ORIENTATION_TAG, TRUNCATED, Request, hide, is_nodata

_NODATA_TAG, _FAX, _JPEG = 42113, (2, 3, 4), (6, 7)  # The last two are compressions.
# Axes in the order that we want. Channel, wavelength and sample are all channels.
_RANK = {"Y": 1, "X": 2, "C": 3, "E": 3, "S": 3}
_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
# Slide scanners store overviews and labels as further series.
_SLIDE_SCANNERS = {"bif", "ndpi", "philips", "qpi", "scn", "svs"}
# These hold measurements, and their colour tables are only for display.
_INSTRUMENTS = {"fluoview", "gdal", "geotiff", "imagej", "lsm", "nih", "ome", "stk"}
_SLICES = 'If they are slices, save them with metadata={"axes": "ZYX"}'


class _SingleFile(BufferedReader):
    def fileno(self) -> int:
        raise OSError  # This stops tifffile from opening the other files of a series.


def pages(opened: Any, request: Request) -> Iterator[NDArray]:
    # For these dialects tifffile would guess the pages' places, or open other files.
    plain: Any = {"is_scanimage": False, "is_mmstack": False, "is_ndtiff": False}
    with _SingleFile(FileIO(name := opened.name)) as file, ExitStack() as stack:
        tiff, image = stack.enter_context(TiffFile(file, **plain)), None
        every: Iterator[Any] = chain(_series(tiff), [None])
        for series, after in pairwise(every):
            if (header := series.keyframe).is_mask:
                continue
            has_mask = after is not None and after.keyframe.is_mask
            lab = header.photometric == PHOTOMETRIC.CIELAB
            subsampled = header.is_subsampled and header.compression not in _JPEG
            if lab or subsampled or header.compression in _FAX:
                request.check_size(header.imagelength, header.imagewidth)
                image = image or stack.enter_context(Image.open(name, "r", ["TIFF"]))
                for page in series:
                    image.seek(_whole(page).index)  # Pillow turns it upright.
                    yield request.finish(np.asarray(image.convert("RGB")))
                continue
            for stored in _planes(series, request):
                pixels = _values(stored, series, request.channels, name)
                if has_mask and after.shape == pixels.shape[:2]:
                    pixels = hide(pixels, after[0].asarray()[..., None] == 0)
                turn = header.tags.valueof(ORIENTATION_TAG, 1)
                yield request.finish(pixels, turn, header.photometric not in _GREY)


def _series(tiff: Any) -> Iterator[Any]:
    """Yield the full-size series that the file declares, or else one for each page."""
    count = len(tiff.pages)
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if not count or tiff.filehandle.read(4) != bytes(4):  # The last page links to none.
        raise ValueError(TRUNCATED)
    declared = tiff.series if count == 1 or tiff.flags - {"uniform"} else []
    first, kind = tiff.pages.first, declared[0].kind if declared else "generic"
    images = (tiff.imagej_metadata or {}).get("images", 1) // first.shaped[0]
    if kind == "generic" and first.is_final and images > count:
        raise ValueError(TRUNCATED)
    # A program that adds or removes pages may leave the old description in place.
    stale = kind in ("imagej", "shaped") and len(declared) == 1
    if stale and count == 1 and (kind == "imagej" or "truncated" in first.description):
        stale = not declared[0].is_truncated  # One header may stand for all the pages.
    stale = stale and declared[0].size != count * first.size
    if stale or kind in ("generic", "uniform"):
        every = (page.aspage() for page in tiff.pages)
        declared = (TiffPageSeries([p]) for e in every for p in (e, *(e.pages or ())))
    for series in declared[:1] if kind in _SLIDE_SCANNERS else declared:
        page = series.keyframe
        if not (page.is_reduced and count > 1) and (page.is_mask or not page.is_subifd):
            yield series


def _planes(series: Any, request: Request) -> Iterator[NDArray]:
    """Yield each picture of a series as (H, W, channels), whatever the axes' order."""
    header, shape, axes = series.keyframe, series.shape, series.axes
    if not {"X", "Y"} <= set(axes):
        shape, axes = (series.size // header.size, *header.shape), "I" + header.axes
    if "S" in axes and header.photometric not in _GREY:
        axes = axes.replace("C", "I")  # Whole colour pictures are pages, not channels.
    height, width = shape[axes.index("Y")], shape[axes.index("X")]
    steps = [1 if axis in _RANK else n for axis, n in zip(axes, shape, strict=True)]
    scenes = series.kind == "ome" and len(header.parent.series) > 1
    if request.as_clip and scenes + sum(n > 1 for n in steps) > 1:
        raise ValueError(f"it holds several clips, in axes {axes}. Save each apart")
    # The axes before `split` step over whole pages. The rest are decoded at once.
    split = min(axes.index("Y"), axes.index("X"))
    while math.prod(shape[split:]) % header.size:
        split -= 1
    numbers = np.arange(series.size // header.size).reshape(*shape[:split], -1)
    rows = _ranked(numbers, axes[:split] + "C").reshape(math.prod(steps[:split]), -1)
    # Colour and alpha count once against the limit, but each band and slice counts.
    layers = rows.shape[1] * header.size // (height * width)
    once = 1 + any(header.extrasamples) if header.photometric in _GREY else 4
    request.check_size(height, width, -(-layers // min(once, header.samplesperpixel)))
    for row in rows:
        if parts := [part for number in row for part in _read_page(series, number)]:
            block = np.stack(parts) if len(parts) > 1 else parts[0]
            block = _ranked(block.reshape(-1, *shape[split:]), "C" + axes[split:])
            yield from block.reshape(math.prod(steps[split:]), height, width, -1)


def _ranked(array: NDArray, axes: str) -> NDArray:
    return array.transpose(np.argsort([_RANK.get(a, 0) for a in axes], kind="stable"))


def _read_page(series: Any, number: int) -> Iterator[NDArray]:
    header, tiff = series.keyframe, series.parent
    if series.is_truncated:  # All follow the first, as in ImageJ's stacks of over 4 GB.
        start = _whole(header, number + 1).dataoffsets[0]
        tiff.filehandle.seek(start + number * header.nbytes)
        dtype = header.dtype.newbyteorder(tiff.byteorder)
        yield tiff.filehandle.read_array(dtype, header.size)
    elif (page := series[int(number)]) is not None:  # Else it is in another file.
        yield _whole(page).asarray(maxworkers=1)


def _whole(page: Any, pictures: int = 1) -> Any:
    starts, sizes = page.dataoffsets, page.databytecounts
    if page.keyframe.is_final:  # Some writers overstate the size of the last strip.
        starts, sizes = starts[:1], [pictures * page.keyframe.nbytes]
    if max(map(sum, zip(starts, sizes, strict=True))) > page.parent.filehandle.size:
        raise ValueError(TRUNCATED)
    return page


def _values(stored: NDArray, series: Any, channels: bool, name: str) -> NDArray:
    """Turn stored (H, W, samples) into grey, RGB or bands, masked as declared."""
    header, count = series.keyframe, stored.shape[2]
    space, extras = header.photometric, header.extrasamples
    # Unless told otherwise, tifffile tags three or four slices as planes of RGB(A).
    unsure = (series.kind, header.axes, space) == ("shaped", "SYX", PHOTOMETRIC.RGB)
    unsure = unsure and '"axes"' not in header.description
    if count != header.samplesperpixel or (unsure and count > 3):
        space, extras = PHOTOMETRIC.MINISBLACK, ()
    elif unsure and not channels:
        warnings.warn(f"{name}: its planes are read as RGB. {_SLICES}.", stacklevel=1)
    alpha = [k for k, kind in enumerate(extras, count - len(extras)) if kind]
    hidden = stored[..., alpha[:1]] == 0 if alpha else np.False_
    pixels = np.delete(stored, alpha, axis=2) if alpha else stored
    if nodata := header.tags.valueof(_NODATA_TAG):
        value = math.nan if "#" in nodata else float(nodata.replace(",", "."))  # 1.#IND
        hidden = hidden | is_nodata(pixels, value, space not in _GREY)
    if space in _GREY and pixels.shape[2] > 1 and not channels:
        raise ValueError(
            f"its {pixels.shape[2]} bands are not colours, so they have no grey. "
            f"Keep them apart with channels=True (--channels). {_SLICES}"
        )
    return hide(_shown(pixels, space, header), hidden)


def _shown(pixels: NDArray, space: int, header: Any) -> NDArray:
    pixels = pixels.astype(np.uint8) if pixels.dtype == bool else pixels
    white = (1 << header.bitspersample) - 1 if pixels.dtype.kind == "u" else 0
    has_table = space in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE)
    decoded = space == PHOTOMETRIC.YCBCR and header.compression in _JPEG
    match "RGB" if decoded else PHOTOMETRIC(space).name:
        case _ if has_table and header.parent.flags & _INSTRUMENTS:
            pass
        case "MINISWHITE":  # For signed integers, ~ cannot overflow.
            pixels = ~pixels if pixels.dtype.kind == "i" else white - pixels
        case "PALETTE" if 0 < white < 256:  # Undo the widening of 8-bit colours.
            table = header.colormap.T
            table = table // next(k for k in (257, 256, 1) if not (table % k).any())
            return table.astype(np.min_scalar_type(table.max()))[pixels[..., 0]]
        case "SEPARATED" if pixels.shape[2] == 4 and 0 < white < 1 << 16:
            light = white - pixels.astype(np.uint32)  # Pillow would keep only 8 bits.
            mixed = (light[..., :3] * light[..., 3:] + white // 2) // white
            return mixed.astype(pixels.dtype)
        case "YCBCR" if white == 255:
            image = Image.frombytes("YCbCr", pixels.shape[1::-1], pixels.tobytes())
            return np.asarray(image.convert("RGB"))
        case other if other not in ("MINISBLACK", "RGB", "PALETTE"):
            raise ValueError(f"its colour space is {other}. Save it as RGB or grey")
    return pixels * 255 if white == 1 else pixels  # As in the other formats.
