"""MR8 texton histograms as a transformer."""

from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, check_random_state

from .. import mr8
from .._descriptors.rings import numbered
from .._engine.inputs import is_path
from ..io import read_image
from ._samples import SampleTransformer, as_samples, describe_images


class MR8Transformer(SampleTransformer):
    """Learn a dictionary of MR8 textons, and turn images into histograms of them.

    In a pipeline under cross-validation the dictionary is learned from each training
    fold alone, as it must be.

    Parameters
    ----------
    textons_per_class : int, optional
        The number of clusters in each class.
    image_shape : (int, int), optional
        The shape of an image, if each comes flattened into a row of a table.
    normalize : bool, optional
        Scale each histogram to sum 1. Otherwise keep the counts.
    random_state : int, numpy.random.RandomState or None, optional
        Seeds the sampling of pixels and k-means.
    workers : int, optional
        Number of threads; by default, every core that the process may use.

    Attributes
    ----------
    textons_ : ndarray of shape (n_classes * textons_per_class, 8)
        The dictionary, from :func:`lbpbook.mr8.learn_textons`.

    Examples
    --------
    >>> from skimage import data
    >>> from lbpbook.estimators import MR8Transformer
    >>> images = [data.brick()[:100, :100], data.grass()[:100, :100]]
    >>> MR8Transformer().fit_transform(images, ["brick", "grass"]).shape
    (2, 20)
    """

    def __init__(
        self,
        textons_per_class: int = 10,
        *,
        image_shape: tuple[int, int] | None = None,
        normalize: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        workers: int | None = None,
    ) -> None:
        self.textons_per_class = textons_per_class
        self.image_shape = image_shape
        self.normalize = normalize
        self.random_state = random_state
        self.workers = workers

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn the textons of each class.

        Parameters
        ----------
        X : array of shape (n_samples, H, W), or list of images or paths
            Grey training images of at least 49 × 49 pixels. All are held in memory.
        y : array_like of shape (n_samples,), optional
            Their classes. Without it, all are one class.

        Returns
        -------
        MR8Transformer
            This transformer.
        """
        images = as_samples(X, 2, self.image_shape)
        if isinstance(images, list):
            images = [read_image(x) if is_path(x) else x for x in images]
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.textons_ = mr8.learn_textons(
            images,
            y,
            textons_per_class=self.textons_per_class,
            seed=seed,
            workers=self.workers,
        )
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        """Count the pixels of each image that lie nearest to each texton.

        Parameters
        ----------
        X : array of shape (n_samples, H, W), or list of images or paths
            Grey images of at least 49 × 49 pixels.

        Returns
        -------
        ndarray of shape (n_samples, n_textons)
            One row for each image.
        """
        check_is_fitted(self)
        count = partial(mr8.histogram, textons=self.textons_, normalize=self.normalize)
        return describe_images(count, as_samples(X, 2, self.image_shape), self.workers)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the features ``mr8_0``, ``mr8_1`` and so on, one for each texton.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str objects
        """
        check_is_fitted(self)
        return np.array(numbered("mr8", len(self.textons_)), dtype=object)
