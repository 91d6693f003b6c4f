"""What the transformers of images and of clips share."""

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._descriptors.registry import descriptor_for
from .._engine.inputs import is_path
from ..io import read_frames, read_image
from ..patterns import Descriptor
from ._samples import SampleTransformer, as_samples


class DescriptorTransformer(SampleTransformer):
    """Applies a descriptor, whose parameters are the transformer's own."""

    _ndim: ClassVar[int]
    #: The descriptor's parameters that the constructor names.
    _named: ClassVar[tuple[str, ...]]
    #: The others. scikit-learn allows them no public attribute at construction.
    _extra: Mapping[str, Any] = MappingProxyType({})

    descriptor: str | Descriptor
    grid: Any
    channel_axis: int | None
    normalize: bool

    def __getattr__(self, name: str) -> Any:
        if name not in self._extra:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self._extra[name]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, with any that were given for the descriptor.

        Parameters
        ----------
        deep : bool, optional
            As in scikit-learn.

        Returns
        -------
        dict
        """
        extra = {name: getattr(self, name) for name in self._extra}
        return super().get_params(deep) | extra

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those that the transformer lacks go to the descriptor.

        Parameters
        ----------
        **params
            ``fit`` and ``transform`` refuse one that the descriptor does not take.

        Returns
        -------
        estimator
            This transformer.
        """
        known = self.get_params(deep=False)
        self._pass_on(
            {k: v for k, v in params.items() if k not in known and "__" not in k}
        )
        return super().set_params(**params)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the features, as ``lbpbook features`` names its columns.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str objects
            With `channel_axis`, they are known only after ``fit``.
        """
        channels = 0
        if self.channel_axis is not None:
            check_is_fitted(self, "n_channels_")
            channels = self.n_channels_
        return np.array(self._descriptor().feature_names(self.grid, channels), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.channel_axis is not None
        return tags

    def _pass_on(self, parameters: dict[str, Any]) -> None:
        for name in parameters.keys() & dir(type(self)):
            raise ValueError(f"{name} cannot be a parameter of a transformer.")
        self._extra = {**self._extra, **parameters}

    def _descriptor(self) -> Descriptor:
        given = {name: getattr(self, name) for name in (*self._named, *self._extra)}
        return descriptor_for(self._ndim, self.descriptor, **given)

    def _fit(self, X: Any) -> Self:
        self.n_channels_ = self._count_channels(*self._samples(X, self._descriptor()))
        return self

    def _prepare(self, X: Any) -> tuple[partial[Any], Any, int | None]:
        """Return the function to apply, the samples and their channel axis."""
        descriptor = self._descriptor()
        samples, axis = self._samples(X, descriptor)
        channels = self._count_channels(samples, axis)
        if channels != getattr(self, "n_channels_", channels):
            raise ValueError(
                f"X has {channels} channels, but fit saw {self.n_channels_}. Fit again."
            )
        options = {"normalize": self.normalize, "grid": self.grid, "channel_axis": axis}
        return partial(descriptor, **options), samples, axis

    def _samples(self, X: Any, descriptor: Descriptor) -> tuple[Any, int | None]:
        """Return the samples, and their channel axis counted from the end."""
        axis = self.channel_axis
        if axis is None and descriptor.channels:
            axis = -1
        ndim = self._ndim + (axis is not None)
        samples = as_samples(X, ndim, getattr(self, "image_shape", None))
        if axis is None:
            return samples, None
        # As in the functions, it counts in the stack, or in each sample of a list.
        first = 0 if isinstance(samples, list) else 1
        if axis not in (*range(-ndim, 0), *range(first, first + ndim)):
            raise ValueError(
                f"channel_axis must be an axis of a sample, such as -1, not {axis!r}."
            )
        return samples, axis if axis < 0 else axis - first - ndim

    def _count_channels(self, samples: Any, axis: int | None) -> int:
        if axis is None:
            return 0
        if not is_path(first := samples[0]):
            return first.shape[axis]
        if self._ndim == 2:
            return read_image(first, channels=True).shape[-1]
        return next(read_frames(first, channels=True, progress=False)).shape[-1]
