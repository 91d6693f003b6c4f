"""What the transformers accept as X."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from .._engine.inputs import as_maskable, is_path
from .._rows import Runner
from ..io._page import hide

# Pillow's modes whose arrays hold neither grey nor red, green and blue.
_NOT_RGB = ("P", "CMYK", "YCbCr", "HSV", "LAB")


class SampleTransformer(TransformerMixin, BaseEstimator):
    """A transformer whose samples are images or clips, not rows of a table."""

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[Any]:
        """Fit to the samples, then describe them.

        Parameters
        ----------
        X : stack, or iterable of arrays or paths
            As for ``transform``.
        y : array_like of shape (n_samples,), optional
            As for ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            One row for each sample.
        """
        if isinstance(X, Iterator):  # Such as Path.glob, which fit would use up.
            X = list(X)
        return self.fit(X, y).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


def as_samples(X: Any, ndim: int, shape: Sequence[int] | None = None) -> Any:
    """Return a stack as it is, or a list of arrays and paths.

    Each sample has ``ndim`` axes. With ``shape``, it may come flattened into a row.
    """
    X = _unwrapped(X)
    if hasattr(X, "shape"):
        samples = _shaped(X, ndim, shape, stacked=True)
    elif isinstance(X, Iterable):
        samples = [_sample(one, ndim, shape) for one in X]
    else:
        raise TypeError(f"X must be a stack or a list, not {type(X).__name__}.")
    if count(samples) == 0:
        raise ValueError("X holds no samples.")
    return samples


def as_pictures(X: Any) -> list[Any]:
    """Return a list of paths and of arrays, which may be grey or in colour."""
    X = _unwrapped(X)
    shape = getattr(X, "shape", None)
    if shape is not None and (len(shape) < 3 or shape[2] <= 4):
        raise ValueError(
            f"X must be a list or stack of pictures, not an array of shape {shape}. "
            "For one picture pass [X]."
        )
    if not (pictures := list(X)):
        raise ValueError("X holds no samples.")
    return [one if is_path(one) else as_picture(one) for one in pictures]


def as_picture(image: Any) -> Any:
    """Treat a picture in memory as its file would be: transparency is a mask."""
    if isinstance(image, Image.Image) and (
        image.mode in _NOT_RGB
        or (image.has_transparency_data and "I" not in image.mode)
    ):
        image = image.convert("RGBA")
    if not hasattr(image, "shape"):
        image = as_maskable(image, "X[i]")
    if not isinstance(image, np.ndarray) or image.shape[2:] != (4,):
        return image
    clear = np.asarray(image)[..., 3:] == 0
    # A fourth channel that is zero everywhere is padding.
    return image[..., :3] if clear.all() else hide(image[..., :3], clear)


def _unwrapped(X: Any) -> Any:
    """Take samples out of a table of objects. Refuse what is no sequence of them."""
    if is_path(X) or issparse(X) or isinstance(X, Mapping | set | Image.Image):
        raise TypeError(
            f"X must be a dense stack, or a list of arrays or files, not a "
            f"{type(X).__name__}. For one sample pass [X]; for a folder of pictures, "
            "lbpbook.io.find_images(folder)."
        )
    if hasattr(X, "to_numpy"):  # A data frame, or a column of one.
        X = X.to_numpy()
    if isinstance(X, np.ndarray) and X.dtype.kind in "OUT":
        X = X[:, 0] if X.shape[1:] == (1,) else X
        X = X.tolist()
    return X


def count(samples: Any) -> int:
    return len(samples) if isinstance(samples, list) else samples.shape[0]


def _sample(sample: Any, ndim: int, shape: Sequence[int] | None) -> Any:
    if (type(sample) is np.ndarray and sample.ndim == ndim) or is_path(sample):
        return sample
    if not hasattr(sample, "shape"):
        if ndim == 3 and hasattr(sample, "__next__"):
            return sample  # A stream of frames.
        sample = as_maskable(sample, "X[i]")
    return _shaped(sample, ndim, shape, stacked=False)


def _shaped(array: Any, ndim: int, shape: Sequence[int] | None, stacked: bool) -> Any:
    leading, own = tuple(array.shape[:stacked]), tuple(array.shape[stacked:])
    if shape is not None and len(own) == 1:
        if math.prod(shape) != own[0]:
            raise ValueError(
                f"X has rows of {own[0]} values, which do not fill image_shape={shape}."
            )
        own = tuple(shape)
        array = array.reshape(leading + own)
    if len(own) != ndim:
        remedy = (
            "Convert colour with lbpbook.io.to_grey, or set channel_axis."
            if len(own) > ndim
            else "For one sample pass [X]; for flattened images set image_shape."
        )
        raise ValueError(
            f"Each sample of X must have {ndim} axes, not shape {own}. {remedy}"
        )
    return array


def describe_images(
    function: Callable[..., Any],
    samples: Any,
    workers: int | None,
    channel_axis: int | None = None,
) -> NDArray[Any]:
    """Return a flat row per sample. Files are read in parallel, a few at a time."""
    if not isinstance(samples, list) or not any(map(is_path, samples)):
        rows = np.asarray(function(samples, workers=workers))
        return rows.reshape(len(rows), -1)
    runner = Runner(
        function, takes_one=True, channel_axis=channel_axis, workers=workers
    )
    return as_table(runner.results(samples), len(samples))


def as_table(rows: Iterator[NDArray[Any]], length: int) -> NDArray[Any]:
    """Flatten the rows into one array as they come, so that none is held twice."""
    first = next(rows)
    table = np.empty((length, first.size), first.dtype)
    for index, row in enumerate(chain([first], rows)):
        if row.size != first.size:
            raise ValueError(f"X[{index}] and X[0] differ in their channels.")
        table[index] = row.ravel()
    return table
