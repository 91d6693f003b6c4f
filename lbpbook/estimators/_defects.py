"""Find defects on a surface, having seen only flawless pictures of it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._engine.inputs import is_path
from .._engine.threads import check_workers, run_tasks
from .._rows import check_rgb
from ..io import read_image
from . import _defect_statistics as statistics
from ._defect_cues import CUES, Cue, Floats, Surface
from ._defect_statistics import Gaussian, Norm
from ._samples import as_picture, as_pictures

_CUE_NAMED = {cue.name: cue for cue in CUES}


class Inspection(NamedTuple):
    """What :meth:`DefectDetector.inspect` found in a picture."""

    defective: bool
    score: float
    row: int
    column: int
    cue: str


class DefectDetector(OutlierMixin, BaseEstimator):
    """Learn a surface from flawless pictures, and find what departs from it.

    Windows of several sizes are compared with the flawless ones by their local binary
    patterns, their pixels, their brightness and their colour. A picture is as bad as
    its worst window. Only whole windows count, so borders and masks raise no alarms.
    Brightness is relative to the rest of the picture: a dark stain is a defect, and a
    change of exposure or bit depth is not.

    The surface should look alike all over, as cloth, paper, wood or tiles do, and be
    seen at the scale and angle of the training pictures.

    Parameters
    ----------
    false_alarm_rate : float, optional
        The share of flawless pictures that ``predict`` may call defective. It can be
        changed after ``fit``. It holds for pictures taken as the training ones were,
        if there are at least ``1 / false_alarm_rate - 1`` of those. With fewer, the
        threshold is extrapolated.
    workers : int, optional
        Number of threads; by default, every core that the process may use.

    Attributes
    ----------
    offset_ : float
        A picture whose score is below this is defective.
    held_out_scores_ : ndarray of shape (n_samples,)
        The score of each training picture from a detector that has not seen it. They
        set `offset_`, so look at a picture that scores far below the others: it may
        not be flawless. A single picture has a score for each of its quarters.
    cues_ : ndarray of str
        What is measured, and across how many pixels, such as ``"brightness_16"``.
    means_, whitenings_, windows_, medians_, levels_, spreads_ : ndarray
        The statistics of the cues, as the model file stores them.

    Examples
    --------
    >>> from skimage import data
    >>> from lbpbook.estimators import DefectDetector
    >>> grass = data.grass()
    >>> detector = DefectDetector().fit([grass[:384]])
    >>> flawless, stained = grass[384:], grass[384:].copy()
    >>> stained[40:80, 300:340] //= 2
    >>> detector.predict([flawless, stained]).tolist()
    [1, -1]
    >>> detector.defect_map(stained).shape
    (128, 512)
    """

    def __init__(
        self, false_alarm_rate: float = 0.05, *, workers: int | None = None
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.workers = workers

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what is flawless.

        Parameters
        ----------
        X : array of shape (n_samples, H, W[, 3]), or list of images or paths
            Flawless pictures of any sizes and depths. Masked and fully transparent
            pixels are left out. Files are read twice, and are not kept in memory. Runs
            of neighbours in the list are held out together, so keep pictures of one
            piece together.
        y : None
            Ignored.

        Returns
        -------
        DefectDetector
            This detector.
        """
        pictures = as_pictures(X)
        return self._fit(partial(_surface_at, pictures), len(pictures))

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[np.int_]:
        """Learn from pictures, then judge them as ``predict`` does.

        Parameters
        ----------
        X, y
            As for ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            1 for a flawless picture, and -1 for a defective one.
        """
        X = list(X) if isinstance(X, Iterator) else X
        return self.fit(X).predict(X)

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Score pictures; lower is worse.

        Parameters
        ----------
        X : array of shape (n_samples, H, W[, 3]), or list of images or paths
            The pictures.

        Returns
        -------
        ndarray of shape (n_samples,)
            Minus the largest value in each picture's ``defect_map``.
        """
        check_is_fitted(self)
        pictures = as_pictures(X)
        scores = np.empty(len(pictures))
        workers = self.workers if len(pictures) == 1 else 1

        def score(index: int) -> None:
            grids = self._excess(_surface_at(pictures, index, workers), workers)
            scores[index] = -max(grid.max() for grid in grids.values())

        run_tasks(score, range(len(pictures)), self.workers)
        return scores

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Score pictures against the threshold.

        Parameters
        ----------
        X : array of shape (n_samples, H, W[, 3]), or list of images or paths
            The pictures.

        Returns
        -------
        ndarray of shape (n_samples,)
            ``score_samples(X) - offset_``, which is negative for a defective picture.
        """
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> NDArray[np.int_]:
        """Say which pictures are flawless.

        Parameters
        ----------
        X : array of shape (n_samples, H, W[, 3]), or list of images or paths
            The pictures.

        Returns
        -------
        ndarray of shape (n_samples,)
            1 for a flawless picture and -1 for a defective one, as in scikit-learn.
        """
        return np.where(self.decision_function(X) < 0, -1, 1)

    def defect_map(self, image: Any) -> NDArray[np.float32]:
        """Show where a picture departs from the flawless ones; higher is worse.

        Parameters
        ----------
        image : array of shape (H, W) or (H, W, 3), or path
            One picture.

        Returns
        -------
        ndarray of shape (H, W)
            At each pixel, the worst of the windows centred there, in standard
            deviations. Values above ``-offset_`` raise the alarm. A picture with
            masked pixels gives a masked array.
        """
        surface = _surface(image, self.workers)
        return paint(self._excess(surface, self.workers), surface)

    def inspect(self, image: Any) -> Inspection:
        """Judge one picture, and say where it is worst and why.

        Parameters
        ----------
        image : array of shape (H, W) or (H, W, 3), or path
            One picture.

        Returns
        -------
        named tuple
            ``defective`` is True or False, and ``score`` is from ``score_samples``.
            ``row`` and ``column`` are the middle of the worst window, and ``cue`` is
            the one of `cues_` that found it.
        """
        return self._judge(self._excess(_surface(image, self.workers), self.workers))

    @property
    def offset_(self) -> float:
        check_is_fitted(self)
        return -statistics.threshold(-self.held_out_scores_, self._rate())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags

    def _rate(self) -> float:
        rate = self.false_alarm_rate
        if not isinstance(rate, Real) or not 0 < rate < 1:
            raise ValueError(
                "false_alarm_rate must lie between 0 and 1, such as 0.05 for 5%, "
                f"not {rate!r}."
            )
        return float(rate)

    def _fit(self, surface_at: Callable[[int], Surface], count: int) -> Self:
        self._rate()
        check_workers(self.workers)
        if count == 1:
            quarters = surface_at(0).quarters()
            surface_at, count = quarters.__getitem__, len(quarters)
            if count < 2:
                raise ValueError(
                    "One picture this small is too little to learn from. Give two, or "
                    "one of at least 32 × 32 pixels."
                )
        learned = statistics.learn(surface_at, count, self.workers)
        gaussians, *numbers = zip(*learned.norms.values(), strict=True)
        self.cues_ = np.array([cue.name for cue in learned.norms])
        self.means_ = np.concatenate([one.mean for one in gaussians])
        self.whitenings_ = np.concatenate([one.whitening.ravel() for one in gaussians])
        self.windows_, self.medians_, self.levels_, self.spreads_ = np.array(numbers)
        self.held_out_scores_ = -learned.held_out
        return self

    def _check_state(self) -> None:
        """Refuse fitted arrays that do not fit together, as from a damaged file."""
        numbers = self.means_, self.whitenings_, self.medians_, self.levels_
        if not (
            any(cue.name == "patch_4" for cue in self._norms())
            and all(np.isfinite(values).all() for values in numbers)
            and np.shape(self.held_out_scores_) == (len(self.held_out_scores_),)
            and np.isfinite(self.offset_)
            and np.min(self.spreads_) > 0
            and np.min(self.windows_) > 0
        ):
            raise ValueError("The statistics are not those of a fitted detector.")

    def _norms(self) -> dict[Cue, Norm]:
        check_is_fitted(self)
        cues = [_CUE_NAMED[name] for name in self.cues_]
        lengths = np.array([cue.length for cue in cues])
        means = np.split(self.means_, np.cumsum(lengths)[:-1])
        whitenings = np.split(self.whitenings_, np.cumsum(lengths**2)[:-1])
        gaussians = [
            Gaussian(mean.reshape(n), whitening.reshape(n, n))
            for n, mean, whitening in zip(lengths, means, whitenings, strict=True)
        ]
        numbers = self.windows_, self.medians_, self.levels_, self.spreads_
        rows = zip(gaussians, *numbers, strict=True)
        return {cue: Norm(*row) for cue, row in zip(cues, rows, strict=True)}

    def _excess(self, surface: Surface, workers: int | None) -> dict[Cue, Floats]:
        return statistics.excess(surface, self._norms(), workers)

    def _judge(self, grids: dict[Cue, Floats]) -> Inspection:
        cue = max(grids, key=lambda cue: float(grids[cue].max()))
        grid = grids[cue]
        place = np.unravel_index(grid.argmax(), grid.shape)
        row, column = (int(cue.centres(k + 1)[-1]) for k in map(int, place))
        score = -float(grid[place])
        return Inspection(score < self.offset_, score, row, column, cue.name)


def paint(grids: dict[Cue, Floats], surface: Surface) -> NDArray[np.float32]:
    """Interpolate each cue between its windows' middles, and keep the worst."""
    # Every middle lies between an odd pixel and the next, which share one node.
    nodes = [2 * np.arange(size // 2 + 1) for size in surface.shape]
    worst = np.full([len(along) for along in nodes], -np.inf, np.float32)
    for cue, grid in grids.items():
        for axis in (1, 0):
            count = grid.shape[axis]
            place = np.interp(nodes[axis], cue.centres(count), np.arange(count))
            before = place.astype(int)
            share = np.expand_dims(place - before, 1 - axis).astype(np.float32)
            rises = np.diff(grid, axis=axis, append=grid.take([-1], axis))
            rises = rises.take(before, axis)
            rises *= share
            grid = np.add(grid.take(before, axis), rises, out=rises)
        np.maximum(worst, grid, out=worst)
    for axis in (1, 0):
        worst = worst.take((np.arange(surface.shape[axis]) + 1) // 2, axis)
    if surface.hidden is None:
        return worst
    return np.ma.MaskedArray(worst, surface.hidden)


def _surface(picture: Any, workers: int | None) -> Surface:
    if not is_path(picture):
        return Surface(as_picture(picture), workers)
    check_rgb(image := read_image(picture, channels=True))
    return Surface(image, workers)


def _surface_at(pictures: list[Any], index: int, workers: int | None = 1) -> Surface:
    picture = pictures[index]
    name = os.fsdecode(picture) if is_path(picture) else f"X[{index}]"
    try:
        return _surface(picture, workers)
    except ValueError as error:
        if name in str(error):
            raise
        raise ValueError(f"{name}: {error}") from error
