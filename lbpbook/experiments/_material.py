"""Experiment 2: recognise a material from another piece of it, or at another scale."""

from typing import Any

import numpy as np

from .._engine.threads import run_tasks
from ..datasets import ImageSet, is_available, load_kth_tips, load_kth_tips2_b
from ._checks import check_data, check_draws
from ._draws import Draws
from ._lbp_cells import (
    EPSILON,
    KEYS,
    SCALES,
    cell_distances,
    distance_note,
    scale_features,
)
from ._progress import progress_bar
from ._published import TABLE_2
from ._resolve import resolve
from ._result import Result
from ._table import Key, Table

_IMAGES_PER_TASK = 216
_GROUP_NAMES = {"kth-tips": "scale", "kth-tips2-b": "sample"}


def material(
    descriptors: Any = None,
    *,
    data: ImageSet | None = None,
    metric: str = "chi2",
    draws: int = 10_000,
    refits: int = 9,
    seed: int = 0,
    floor: float = EPSILON,
    progress: bool | None = None,
    workers: int | None = None,
) -> Table:
    """Categorise materials, as in Table 2 of the LBP-HF paper.

    In each draw, one group of images from each class trains, and the others are
    classified by their nearest neighbour. A group is a physical sample in KTH-TIPS2-b,
    which is the paper's protocol, and a scale in KTH-TIPS.

    Parameters
    ----------
    descriptors : optional
        By default, the paper's 21 LBP cells. Otherwise as in
        :func:`lbpbook.experiments.texture`.
    data : ImageSet, optional
        Images with ``groups``. By default KTH-TIPS2-b if it is on this computer, and
        else KTH-TIPS, downloaded if need be. The table's title names the set.
    metric : {"chi2", "l1", "log_likelihood"}, optional
        The distance for plain functions and transformers.
    draws : int, optional
        The number of random training sets, up to a million.
    refits : int, optional
        How many of the draws a learned descriptor gets. It is fitted, and its features
        are computed, anew for each.
    seed : int, optional
        Seeds the draws, which are the same for every descriptor.
    floor : float, optional
        What the log-likelihood raises a model's empty bins to.
    progress : bool, optional
        Show a progress bar. By default, only on a terminal.
    workers : int, optional
        Number of threads; by default, every core.

    Returns
    -------
    Table
        Its cells are :class:`lbpbook.experiments.Result` objects, with one accuracy
        for each draw.

    Examples
    --------
    Here the groups are three angles.

    >>> from lbpbook import experiments
    >>> textures = experiments.rotated_textures(angles=[0, 45, 90])
    >>> table = experiments.material(["u2", "lbp-hf"], data=textures, draws=100)
    >>> table["lbp-hf"].accuracy > table["u2"].accuracy
    True
    """
    draws, refits, seed = check_draws(draws, refits, seed)
    rows = (
        None if descriptors is None else resolve(descriptors, metric, SCALES, workers)
    )
    data = check_data(default_materials() if data is None else data)
    if data.groups is None:
        raise ValueError(
            "data.groups must say which images of a class train together. load_folder "
            "finds them in folders like wool/sample_a/1.png; without any, use k_fold."
        )
    plan = Draws(data, data.groups, draws, seed)
    if rows is None:
        cells = _lbp_cells(plan, floor, progress, workers)
        notes = [plan.note, distance_note(floor)]
    else:
        cells, notes = plan.score_descriptors(rows, refits, floor, progress, workers)

    name = data.info.name if data.info else ""
    protocol = f"One {_GROUP_NAMES.get(name, 'group')} of each class trains."
    source = "Table 2 of the LBP-HF paper, on KTH-TIPS2"
    if name != "kth-tips2-b":
        source += ". Ours are on other images, so only the order can be compared"
    return Table(
        f"Material categorisation on {data.title}",
        cells,
        TABLE_2,
        [protocol, *notes],
        corner="(P,R)" if rows is None else "",
        paper_label=source,
    )


def default_materials() -> ImageSet:
    return load_kth_tips2_b() if is_available("kth-tips2-b") else load_kth_tips()


def _lbp_cells(
    plan: Draws, floor: float, progress: bool | None, workers: int | None
) -> dict[Key, Result]:
    count = len(plan.data)
    starts = range(0, count, _IMAGES_PER_TASK)
    nearest = {key: np.empty((count, len(plan.class_of_unit))) for key in KEYS}
    cells = {}

    def measure(start: int) -> None:
        part = slice(start, start + _IMAGES_PER_TASK)
        samples = {key: values[part] for key, values in features.items()}
        for key, distances in cell_distances(samples, features, floor):
            nearest[key][part] = plan.nearest_in_units(distances)
        bar.update()

    with progress_bar("LBP", len(starts) + len(KEYS), progress) as bar:
        features = scale_features(plan.data.images, workers)
        run_tasks(measure, starts, workers)
        for key in KEYS:
            cells[key] = plan.score(nearest[key])
            bar.update()
    return cells
