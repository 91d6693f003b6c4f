"""The video descriptors as a transformer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._engine.inputs import is_path
from .._rows import Runner
from ..patterns import Descriptor
from ._descriptor import DescriptorTransformer
from ._samples import as_table, count


class VLBPTransformer(DescriptorTransformer):
    """Turn clips, or video files, into rows of dynamic-texture features.

    Nothing is learned, so ``transform`` also works without ``fit``. A parameter left
    at None has the default of the descriptor's function.

    Parameters
    ----------
    descriptor : str or Descriptor, optional
        A descriptor of videos or volumes, or anything that :func:`lbpbook.descriptor`
        takes, such as ``"vlbp"``, ``"vlbp-hf"``, ``"lbp-top"`` or ``"module:name"``.
    L : int, optional
        The step in frames. Not for ``"lbp-top"``.
    P : int, optional
        Samples on each circle.
    R : float, optional
        The radius. For ``"lbp-top"`` it may be ``(rt, ry, rx)``.
    method : str, optional
        How codes are gathered into bins. Not for ``"vlbp-hf"``.
    rotation : {"synchronous", "independent", "ordinary"}, optional
        Only for ``"vlbp"``.
    grid : (int, int, int), optional
        Describe each of these blocks of frames, rows and columns, and concatenate them.
    channel_axis : int, optional
        Describe each channel, and concatenate them. Without it arrays must be grey,
        and files are converted to grey.
    normalize : bool, optional
        Scale each histogram to sum 1. Otherwise keep the counts.
    workers : int, optional
        Number of threads; by default, every core that the process may use.
    **parameters
        Any other parameter of the descriptor, such as ``spacing`` for ``"lbp-3d"``.
        A search can set these too, whether or not they are given here.

    Attributes
    ----------
    n_channels_ : int
        The number of channels seen by ``fit``, or 0 without `channel_axis`.

    Examples
    --------
    >>> import numpy as np
    >>> from lbpbook.estimators import VLBPTransformer
    >>> clips = np.random.default_rng(0).integers(0, 256, (2, 10, 32, 32))
    >>> VLBPTransformer().fit_transform(clips).shape
    (2, 26)
    >>> VLBPTransformer("lbp-top").fit_transform(clips).shape
    (2, 177)
    """

    _ndim, _named = 3, ("L", "P", "R", "method", "rotation")

    def __init__(
        self,
        descriptor: str | Descriptor = "vlbp",
        *,
        L: int | None = None,
        P: int | None = None,
        R: float | Sequence[float] | None = None,
        method: str | None = None,
        rotation: str | None = None,
        grid: tuple[int, int, int] | None = None,
        channel_axis: int | None = None,
        normalize: bool = True,
        workers: int | None = None,
        **parameters: Any,
    ) -> None:
        self.descriptor = descriptor
        self.L = L
        self.P = P
        self.R = R
        self.method = method
        self.rotation = rotation
        self.grid = grid
        self.channel_axis = channel_axis
        self.normalize = normalize
        self.workers = workers
        self._pass_on(parameters)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and the form of `X`.

        Parameters
        ----------
        X : array of shape (n_samples, T, H, W), or list of clips or paths
            As for ``transform``.
        y : None
            Ignored.

        Returns
        -------
        VLBPTransformer
            This transformer.
        """
        return self._fit(X)

    def transform(self, X: Any) -> NDArray[Any]:
        """Describe each clip.

        Parameters
        ----------
        X : array of shape (n_samples, T, H, W), or list of clips or paths
            The clips of a list may differ in size and length. A file is a video, a
            TIFF stack or an animation, and is streamed.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            One row for each clip.
        """
        function, samples, axis = self._prepare(X)
        clips = [samples[index] for index in range(count(samples))]
        rows: Iterator[NDArray[Any]]
        rows = (np.asarray(function(clip, workers=self.workers)) for clip in clips)
        if any(map(is_path, clips)):  # Decoding is slow, so each thread takes a clip.
            runner = Runner(
                function, clips=True, channel_axis=axis, workers=self.workers
            )
            rows = runner.results(clips)
        return as_table(rows, len(clips))
