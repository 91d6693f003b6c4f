"""Turn what users pass as pixels, masks and regions into arrays, without copying."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


def is_path(value: Any) -> bool:
    return isinstance(value, str | bytes) or hasattr(value, "__fspath__")


def is_image_list(image: Any) -> bool:
    """A list of images, as opposed to one image written as a nested list."""
    if not isinstance(image, list | tuple):
        return False
    if not image:
        raise ValueError("image is an empty list; pass at least one image.")
    return len(first_shape(image)) > 2


def first_shape(value: Any) -> tuple[int, ...]:
    """The shape that nested lists have if all their entries are like the first."""
    if isinstance(value, list | tuple):
        return (len(value), *(first_shape(value[0]) if value else ()))
    return tuple(np.shape(value))


def looks_like_colour(shape: tuple[int, ...]) -> bool:
    last = shape[-1]
    return len(shape) > 2 and (last in (3, 4) or (last <= 16 and 4 * last < shape[-2]))


def check_dtype(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind == "c":
        raise TypeError(
            f"{name} is complex, and complex numbers have no order; "
            f"pass abs({name}) or {name}.real."
        )
    if dtype.kind not in "buif":
        # Grey would merge the labels of a palette, whose indices Pillow keeps.
        reader = "PIL.Image.open" if name == "regions" else "lbpbook.io.read_image"
        raise TypeError(
            f"{name} must be an array of real numbers, not of dtype {dtype}. "
            f"To read a picture file, use {reader}."
        )


def as_pixels(image: Any, name: str = "image") -> tuple[Array, Array | None]:
    """The pixels and, for masked arrays, which of them are hidden."""
    hidden = None
    if type(image) is not np.ndarray:
        # The indices of a palette are what a label image means, but no grey values.
        # An image of nibabel's holds its voxels, with their scaling, in this proxy.
        image = getattr(image, "dataobj", image)
        if name != "regions" and getattr(image, "mode", None) in ("P", "PA"):
            raise TypeError(
                f"{name} holds indices into a palette; pass {name}.convert('L')."
            )
        try:
            if _holds_masked(image):
                image = _stack_masked(image)
                hidden = image.mask if image.mask.any() else None
            image = np.asarray(image)
        except ValueError as error:
            raise ValueError(f"{name} must have rows of equal length.") from error
    check_dtype(image.dtype, name)
    return image, hidden


def _holds_masked(value: Any) -> bool:
    if isinstance(value, list | tuple):
        kinds = set(map(type, value))
        return not kinds <= {int, float, bool} and any(map(_holds_masked, value))
    return isinstance(value, np.ndarray) and hasattr(value, "mask")


def _stack_masked(value: Any) -> Any:
    # numpy.asarray drops the masks of a list's entries.
    if isinstance(value, list | tuple) and _holds_masked(value):
        return np.ma.stack([_stack_masked(entry) for entry in value])
    return np.ma.asarray(value)


def as_maskable(image: Any, name: str = "image") -> Array:
    """The pixels as one array, which is a masked one if any are hidden."""
    pixels, hidden = as_pixels(image, name)
    return pixels if hidden is None else np.ma.MaskedArray(pixels, hidden)


def as_mask(mask: Any) -> Array:
    """True inside. Like OpenCV and scikit-image, take any non-zero value for that."""
    mask, hidden = as_pixels(mask, "mask")
    if mask.dtype.kind == "f" and np.isnan(mask.min(initial=0)):
        raise ValueError("mask holds NaN; pass True inside and False outside.")
    # NumPy and the kernels take any non-zero byte for True, so bytes need no copy.
    mask = mask.view(bool) if mask.itemsize == 1 else mask.astype(bool)
    return mask if hidden is None else mask & ~hidden


def as_regions(regions: Any) -> Array:
    """A label image. Floats stay so until :func:`whole_numbers` meets a part."""
    regions, hidden = as_pixels(regions, "regions")
    return regions if hidden is None else np.where(hidden, False, regions)


def whole_numbers(regions: Array) -> Array:
    if regions.dtype.kind != "f":
        return regions
    with np.errstate(invalid="ignore"):
        numbers = regions.astype(np.int64)
    if (wrong := numbers != regions).any():
        raise ValueError(
            f"regions must be a label image of whole numbers, but holds "
            f"{regions[wrong][0]}. Use 0 for no region, and resample label images by "
            "the nearest neighbour."
        )
    return numbers


def region_numbers(regions: Array) -> Array:
    """The non-zero values of a label image, in ascending order."""
    if regions.flags.f_contiguous:
        regions = regions.T
    if regions.ndim > 2:
        regions = regions[regions.any(axis=(-2, -1))]
    # Sorting only the starts of the runs is far quicker than sorting every pixel.
    starts = regions[..., 1:][regions[..., 1:] != regions[..., :-1]]
    numbers = whole_numbers(union([regions[..., 0].ravel(), starts]))
    return numbers[numbers != 0]


def union(arrays: list[Any]) -> Array:
    """Their distinct values, ascending. ``numpy.unique`` hashes, which is slower."""
    values = np.sort(np.concatenate(arrays))
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])
