"""What a job gives, with what is needed to refuse a mask that is empty everywhere."""

from typing import Any, NamedTuple

import numpy as np

from .inputs import Array


class Result(NamedTuple):
    values: Any
    #: For each histogram, whether the mask left it any pattern. None without a mask.
    counted: Any = None

    def checked(self) -> Array:
        if self.counted is not None:
            check_counted(self.counted)
        return self.values


def check_counted(counted: Array) -> None:
    if not counted.all():
        raise ValueError(
            "mask is empty, or too thin to hold one whole circle of samples. A mask is "
            "True for the pixels to use, less any that are transparent or missing; "
            "leave more of them, or use a smaller R."
        )


def any_counted(counted: list[Any]) -> Any:
    """Join the ``counted`` of several results."""
    if any(each is None for each in counted):
        return None
    return np.stack(counted).any(axis=0)
