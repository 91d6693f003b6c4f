"""The compiled kernels of lbpbook: arrays in, arrays out, without the GIL.

Each kernel module is compiled once per instruction set. ``lbpbook_ext.patterns`` and
its siblings are the builds for the set in use, which is the widest that the processor
runs unless the environment variable ``LBPBOOK_SIMD`` names another: ``portable`` or
``avx2``.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pkgutil import extend_path
from types import ModuleType
from typing import TYPE_CHECKING

# In a source checkout this folder hides the installed one, which has the binaries.
__path__ = extend_path(__path__, __name__)

from ._cpu import has_avx2, has_avx512

if TYPE_CHECKING:
    from . import distances as distances
    from . import filters as filters
    from . import fourier as fourier
    from . import median as median
    from . import mixing as mixing
    from . import patterns as patterns
    from . import regions as regions
    from . import windows as windows

# Builds are named _<kernel>_<instruction set>, and every kernel has a portable one.
_FILES = {name.partition(".")[0] for folder in __path__ for name in os.listdir(folder)}
_KERNELS = {
    name[1:].removesuffix("_portable") for name in _FILES if name.endswith("_portable")
}


def instruction_sets() -> tuple[str, ...]:
    """List the builds of the kernels that run on this machine, narrowest first.

    Returns
    -------
    tuple of str
        ``"portable"``, then ``"avx2"`` and ``"avx512"`` where they were built and the
        processor has them.

    Examples
    --------
    >>> import lbpbook_ext
    >>> lbpbook_ext.instruction_sets()[0]
    'portable'
    """
    runs = {"portable": True, "avx2": has_avx2(), "avx512": has_avx512()}
    return tuple(name for name in runs if runs[name] and f"_patterns_{name}" in _FILES)


def instruction_set() -> str:
    """Name the build of the kernels that is in use.

    Returns
    -------
    str
        One of :func:`instruction_sets`.

    Examples
    --------
    >>> import lbpbook_ext
    >>> lbpbook_ext.instruction_set() in lbpbook_ext.instruction_sets()
    True
    """
    return _in_use


@contextmanager
def use_instruction_set(name: str) -> Iterator[None]:
    """Switch the whole process to another build of the kernels, for a ``with`` block.

    Parameters
    ----------
    name : str
        One of :func:`instruction_sets`. Results are the same under each.

    Examples
    --------
    >>> import lbpbook_ext
    >>> with lbpbook_ext.use_instruction_set("portable"):
    ...     lbpbook_ext.instruction_set()
    'portable'
    """
    previous = _in_use
    _select(name)
    try:
        yield
    finally:
        _select(previous)


def _select(name: str) -> None:
    global _in_use
    if name not in instruction_sets():
        raise ValueError(
            f"The instruction set (LBPBOOK_SIMD) must be one of {instruction_sets()} "
            f"on this machine, not {name!r}."
        )
    _in_use = name
    for kernel in _KERNELS:
        globals().pop(kernel, None)


def __getattr__(name: str) -> ModuleType:
    if name not in _KERNELS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Only the kernels that gain from AVX-512 are built for it.
    build = _in_use if f"_{name}_{_in_use}" in _FILES else "avx2"
    module = globals()[name] = import_module(f"._{name}_{build}", __name__)
    return module


_in_use = "portable"
_select(os.environ.get("LBPBOOK_SIMD") or instruction_sets()[-1])
