"""The descriptors by name."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from inspect import Parameter, signature
from typing import Any, NamedTuple

from .._engine.parameters import frozen
from ..patterns import Descriptor, with_parameters
from .rings import METHODS


class _Entry(NamedTuple):
    ndim: int
    module: str
    #: The module's function that makes the descriptor.
    maker: str
    #: Its public function, if it has one, which holds the parameters' defaults.
    function: str = ""


_BUILT_IN = {
    "lbp-hf": _Entry(2, "lbp", "fourier", "lbp_hf"),
    "u2": _Entry(2, "lbp", "u2", "lbp_histogram"),
    "riu2": _Entry(2, "lbp", "riu2", "lbp_histogram"),
    "ror": _Entry(2, "lbp", "ror", "lbp_histogram"),
    "raw": _Entry(2, "lbp", "raw", "lbp_histogram"),
    "clbp": _Entry(2, "clbp", "joint", "clbp_histogram"),
    "clbp-hf": _Entry(2, "clbp", "fourier", "clbp_hf"),
    "mrelbp": _Entry(2, "mrelbp", "mrelbp", "mrelbp_histogram"),
    "texture": _Entry(2, "texture", "texture", "texture_descriptor"),
    "ltp": _Entry(2, "ltp", "ltp"),
    "cslbp": _Entry(2, "cslbp", "cslbp"),
    "mblbp": _Entry(2, "mblbp", "mblbp"),
    "colbp": _Entry(2, "colbp", "colbp"),
    "lpq": _Entry(2, "lpq", "lpq"),
    "opponent": _Entry(2, "opponent", "opponent"),
    "square": _Entry(2, "square", "square"),
    "ellipse": _Entry(2, "ellipse", "ellipse"),
    "opencv": _Entry(2, "opencv", "opencv"),
    "vlbp": _Entry(3, "vlbp", "vlbp", "vlbp_histogram"),
    "vlbp-hf": _Entry(3, "vlbp_hf", "fourier", "vlbp_hf"),
    "lbp-top": _Entry(3, "lbp_top", "lbp_top", "lbp_top_histogram"),
    "lbp-3d": _Entry(3, "lbp_3d", "lbp_3d", "lbp_3d_histogram"),
}


def descriptor(name: str | Descriptor, /, **parameters: Any) -> Descriptor:
    """Give a built-in descriptor by name.

    Parameters
    ----------
    name : str or Descriptor
        In any letter case. A descriptor is returned as it is, or with other parameters
        if it is a built-in one. ``"module:name"`` imports a descriptor of your own, or
        a function that makes one from the parameters.

        ============================  ==============================================
        ``"lbp-hf"``                  :func:`lbp_hf`
        ``"u2"``, ``"riu2"``          :func:`lbp_histogram` with that method
        ``"ror"``, ``"raw"``          The same
        ``"clbp"``, ``"clbp-hf"``     :func:`clbp_histogram`, :func:`clbp_hf`
        ``"mrelbp"``                  :func:`mrelbp_histogram`
        ``"texture"``                 :func:`texture_descriptor`
        ``"vlbp"``, ``"vlbp-hf"``     :func:`vlbp_histogram`, :func:`vlbp_hf`
        ``"lbp-top"``                 :func:`lbp_top_histogram`
        ``"lbp-3d"``                  :func:`lbp_3d_histogram`
        ============================  ==============================================

        The variants in the notes below have a name and no function.
    **parameters
        Those of its function, such as ``P`` and ``R``. None stands for the default.

    Returns
    -------
    lbpbook.patterns.Descriptor

    Notes
    -----
    These variants describe images, and are compared by χ². ``P``, ``R`` and ``method``
    are as for :func:`lbp_histogram`, with a list for several scales. A sample that ties
    sets its bit, except in ``"lpq"``.

    ``"ltp"`` : P=8, R=1, threshold=None, method="u2"
        Local ternary patterns, from Tan and Triggs (TIP 2010). One histogram is of the
        samples at least ``threshold`` above the centre, and the next of those at least
        that far below. ``threshold`` is in the image's own units. By default it is 5
        grey levels of 255: 5 for integers from 0 to 255, and 5/255 for floats from 0
        to 1. Other pixels, such as 12-bit or 16-bit ones, do not tell their scale, and
        are refused until you give a threshold.
    ``"cslbp"`` : P=8, R=1, threshold=0
        Centre-symmetric LBP, from Heikkilä, Pietikäinen and Schmid (2009). Bit ``p`` is
        whether sample ``p`` is at least the opposite sample plus ``threshold``, in the
        image's own units. ``P`` is even, and there are ``2**(P/2)`` bins.
    ``"mblbp"`` : size=3, method="raw"
        Multi-block LBP, from Zhang and others (ICB 2007). The sums of eight blocks of
        ``size``, or ``(rows, columns)``, are compared with that of the block between
        them. The codes are those of ``skimage.feature.multiblock_lbp``. They count
        where the nine blocks fit, less the first row or column if that side is even.
    ``"colbp"`` : R=1, distance=2
        Co-occurrence of adjacent LBPs, from Nosaka, Ohkawa and Fukui (PSIVT 2011). A
        pixel's code of four samples is counted jointly with the code ``distance``
        pixels to the right, up and right, up, and up and left: 4 × 16 × 16 bins.
    ``"lpq"`` : size=3, rho=0.9
        Local phase quantisation, from Ojansivu and Heikkilä (2008). The 8 bits say
        which parts, real and imaginary, of four low frequencies of a window are
        positive; zero, as on flat ground, is not. ``size`` is the window's side, odd
        and up to 63: make it wider than the blur. The parts are first decorrelated for
        neighbouring pixels whose correlation is ``rho``: from 0.5 to 0.999, or 0 to
        leave them as they are.
    ``"opponent"`` : P=8, R=1, method="u2"
        Opponent-colour LBP, from Mäenpää, Pietikäinen and Viertola (ICPR 2002). It
        takes ``(H, W, 3)`` images. Six histograms take the centre and the ring from the
        channels RR, GG, BB, RG, RB and GB.
    ``"square"`` : R=1, method="raw"
        The 3 × 3 operator of Ojala, Pietikäinen and Harwood (1996), whose corners are
        pixels, ``R`` rows and columns away. The bits run anticlockwise from the right,
        as on the circle.
    ``"ellipse"`` : P=8, R=(1, 2), method="u2"
        Samples on an ellipse whose radii are ``R = (rows, columns)``. One radius ``r``
        stands for ``(r, 2 r)``. If ``P`` lists several scales, ``R`` has an entry for
        each.
    ``"opencv"`` : P=8, R=1, grid=(8, 8)
        The vector of OpenCV's ``LBPHFaceRecognizer``: the raw histograms of equal
        blocks, row by row. ``grid`` is its ``(grid_y, grid_x)``. Its distance is twice
        our χ².

    Examples
    --------
    >>> import lbpbook
    >>> from skimage.data import brick
    >>> clbp = lbpbook.descriptor("clbp", P=16, R=2)
    >>> clbp
    lbpbook.descriptor('clbp', P=16, R=2)
    >>> clbp.map(brick(), window=64, step=64).shape
    (8, 8, 648)
    """
    given = {
        key: frozen(value) for key, value in parameters.items() if value is not None
    }
    if isinstance(name, str) and ":" in name:
        found = _imported(name)
        if isinstance(found, Descriptor):
            return descriptor(found, **given)
        if not isinstance(made := found(**given), Descriptor):
            raise TypeError(
                f"{name} must make a Descriptor, not a {type(made).__name__}."
            )
        return made
    if isinstance(name, Descriptor):
        _check_keys(name.name, given, name.parameters)
        return descriptor(name.name, **name.parameters | given) if given else name
    name = _built_in_name(name)
    entry = _BUILT_IN[name]
    module = import_module(f".{entry.module}", __package__)
    maker = getattr(module, entry.maker)
    defaults = _defaults(maker, getattr(module, entry.function, maker))
    _check_keys(name, given, defaults)
    return with_parameters(maker(**defaults | given), defaults | given)


def descriptor_names(ndim: int | None = None) -> list[str]:
    """The built-in descriptors: of images for 2, of videos and volumes for 3."""
    return [name for name, entry in _BUILT_IN.items() if ndim in (None, entry.ndim)]


def descriptor_for(ndim: int, name: str | Descriptor, **parameters: Any) -> Descriptor:
    """The same as :func:`descriptor`, where only one kind will do."""
    if (found := descriptor(name, **parameters)).ndim != ndim:
        raise _unknown(found.name, ndim)
    return found


def _built_in_name(name: object) -> str:
    spelt = str(name).lower()
    for known, entry in _BUILT_IN.items():
        spellings = (spelt.replace("_", "-"), METHODS.get(spelt))
        if known in spellings or (spelt and spelt == entry.function):
            return known
    raise _unknown(name, None)


def _unknown(name: object, ndim: int | None) -> ValueError:
    kind = {None: "", 2: " of images", 3: " of videos"}[ndim]
    choices = ", ".join(map(repr, descriptor_names(ndim)))
    return ValueError(
        f"descriptor must be one of {choices}, a Descriptor{kind} or 'module:name', "
        f"not {name!r}."
    )


def _imported(address: str) -> Callable[..., Any]:
    module, _, name = address.partition(":")
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ValueError(
            f"The descriptor {address!r} cannot be imported: {error}. Write "
            "'module:name' for `name` in the file module.py, on Python's path."
        ) from error
    if not callable(found):
        raise TypeError(
            f"{address} must be a Descriptor, not a {type(found).__name__}."
        )
    return found


def _defaults(
    maker: Callable[..., Any], function: Callable[..., Any]
) -> dict[str, Any]:
    stated = signature(function).parameters
    return {
        key: stated[key].default
        for key, parameter in signature(maker).parameters.items()
        if parameter.kind is not Parameter.KEYWORD_ONLY
    }


def _check_keys(name: str, given: dict[str, Any], known: dict[str, Any]) -> None:
    for key in given.keys() - known:
        raise ValueError(
            f"{key} does not apply to {name!r}, which takes "
            f"{', '.join(known) or 'no parameters'}. Leave it out."
        )
