"""Experiment 1: train at one angle, test at others."""

from typing import Any

import numpy as np

import lbpbook

from .._engine.threads import run_tasks
from ..datasets import ImageSet, load_outex
from ..datasets._image_set import take
from ._checks import check_data
from ._lbp_cells import (
    EPSILON,
    KEYS,
    SCALES,
    cell_distances,
    distance_note,
    scale_features,
)
from ._progress import progress_bar
from ._published import TABLE_1
from ._resolve import resolve
from ._result import Result
from ._table import Key, Table

_IMAGES_PER_TASK = 360


def texture(
    descriptors: Any = None,
    *,
    data: ImageSet | None = None,
    metric: str = "chi2",
    floor: float = EPSILON,
    progress: bool | None = None,
    workers: int | None = None,
) -> Table:
    """Classify rotated textures, as in Table 1 of the LBP-HF paper.

    Each test image gets the class of its nearest training image. On Outex, problems
    000 and 001 are pooled.

    Parameters
    ----------
    descriptors : optional
        By default, the paper's 21 cells: u2, riu2 and LBP-HF at seven sets of scales.
        Otherwise one descriptor, a list of them, or a dict whose keys label the rows.
        Each is one of:

        - a name: ``"mr8"``, or one that :func:`lbpbook.descriptor` takes. The names of
          LBP and CLBP, with or without Fourier features, stand for the paper's three
          scales, and the others for their defaults;
        - a :class:`lbpbook.patterns.Descriptor`, as it is, compared by its own metric;
        - a function that takes one image and returns its features;
        - a scikit-learn transformer, which is fitted on the training images;
        - a :class:`lbpbook.experiments.Row`, which has its own metric.

        Names and Descriptors see colour images as grey, unless they describe colour.
        Anything else gets the images as they are, with their masks.

        A row's name ends with the settings and the metric that were used, as in
        ``"lbp_hf: (8,1), l1"``. The part before the colon is enough to look it up.
    data : ImageSet, optional
        Images with a ``train`` mask. By default Outex_TC_00012, downloaded if need be.
    metric : {"chi2", "l1", "log_likelihood"}, optional
        The distance for plain functions and transformers.
    floor : float, optional
        What the log-likelihood raises a model's empty bins to. The paper's u2 column
        needs the default, machine epsilon.
    progress : bool, optional
        Show a progress bar. By default, only on a terminal.
    workers : int, optional
        Number of threads; by default, every core. Your own function is called from
        one thread.

    Returns
    -------
    Table
        Its cells are :class:`lbpbook.experiments.Result` objects.

    Examples
    --------
    >>> from lbpbook import experiments, lbp_hf
    >>> textures = experiments.rotated_textures(angles=[90])
    >>> table = experiments.texture(lbp_hf, data=textures, metric="l1")
    >>> table["lbp_hf"].accuracy > 0.9
    True
    """
    rows = (
        None if descriptors is None else resolve(descriptors, metric, SCALES, workers)
    )
    data = check_data(load_outex() if data is None else data)
    if data.train is None or data.train.all() or not data.train.any():
        raise ValueError(
            "data.train must mark some images, not all, as training. For a set with no "
            "split of its own, use k_fold or n_per_class."
        )
    train, test = np.flatnonzero(data.train), np.flatnonzero(~data.train)
    notes = [f"{len(train)} images train and {len(test)} are tested."]

    predicted: dict[Key, Any] = {}
    if rows is None:
        predicted = {key: np.empty(len(test), np.intp) for key in KEYS}
        models = scale_features(take(data.images, train), workers)

        def classify(start: int) -> None:
            part = slice(start, start + _IMAGES_PER_TASK)
            samples = scale_features(take(data.images, test[part]), 1)
            for key, distances in cell_distances(samples, models, floor):
                predicted[key][part] = distances.argmin(axis=1)
            bar.update(len(test[part]))

        with progress_bar("LBP", len(test), progress) as bar:
            run_tasks(classify, range(0, len(test), _IMAGES_PER_TASK), workers)
        notes.append(distance_note(floor))
    for label, descriptor in (rows or {}).items():
        with progress_bar(label, len(data), progress) as bar:
            (features,) = descriptor.feature_sets(data, [train], bar.update)
            predicted[label, ""] = lbpbook.nearest_neighbor(
                features[test],
                features[train],
                descriptor.metric,
                floor=floor,
                workers=workers,
            )
        notes.append(descriptor.note)

    truth, classes = data.labels[test], data.labels[train]
    cells = {
        key: Result.from_predictions(truth, classes[nearest], data.class_names)
        for key, nearest in predicted.items()
    }
    return Table(
        f"Texture classification on {data.title}",
        cells,
        TABLE_1,
        notes,
        corner="(P,R)" if rows is None else "",
        paper_label="Table 1 of the LBP-HF paper, on Outex_TC_00012",
    )
