"""``lbpbook features``: a table of features from pictures or videos."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lbpbook._descriptors.registry import descriptor_names
from lbpbook.io._files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, suffix_of

from ._features_options import GridCommand, load_descriptor, numbers, settings
from ._reading import Reading, list_files, reading_options
from ._reporting import plain_messages, user_errors

if TYPE_CHECKING:
    from lbpbook._rows import Row

    from ._report import Report
    from ._tables import Table


@reading_options
@click.command(cls=GridCommand)
@click.argument(
    "paths",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, readable=False),
    metavar="PATH...",
)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="The .csv or .npz file to write, or - for CSV on standard output.",
)
@click.option(
    "-d",
    "--descriptor",
    metavar="NAME",
    help=f"For pictures: {', '.join(descriptor_names(2))}. For videos: "
    f"{', '.join(descriptor_names(3))}. For your own: MODULE:NAME.  "
    "[default: lbp-hf, or vlbp if there are only videos]",
)
@click.option(
    "-P",
    "--points",
    "P",
    multiple=True,
    callback=numbers(click.INT),
    metavar="N[,N...]",
    help="Samples on the circle at each scale.  [default: mostly 8]",
)
@click.option(
    "-R",
    "--radius",
    "R",
    multiple=True,
    callback=numbers(click.FLOAT),
    metavar="R[,R...]",
    help="The radius at each scale; for lbp-top, one or RT,RY,RX.  [default: mostly 1]",
)
@click.option(
    "-L", "--lag", "L", type=int, help="Frame step of vlbp, vlbp-hf.  [default: 1]"
)
@click.option("--method", help="The bins, such as u2 or riu2, where there is a choice.")
@click.option("--rotation", help="Rotation of vlbp.  [default: synchronous]")
@click.option(
    "--set",
    "extra",
    multiple=True,
    callback=settings,
    metavar="NAME=VALUE",
    help="Any parameter of the descriptor, such as threshold=5. It may be repeated.",
)
@click.option(
    "--grid",
    multiple=True,
    callback=numbers(click.IntRange(1)),
    metavar="[FRAMES] ROWS COLUMNS",
    help="Describe each of these blocks of a picture or video.",
)
@click.option("--channels", is_flag=True, help="Describe each channel, not the grey.")
@click.option("--counts", is_flag=True, help="Do not scale histograms to sum 1.")
def features(
    paths: Sequence[str],
    output: str,
    descriptor: str | None,
    extra: dict[str, Any],
    grid: Any,
    channels: bool,
    counts: bool,
    nodata: float | None,
    max_pixels: int,
    workers: int | None,
    progress: bool | None,
    **parameters: Any,
) -> None:
    """Write a row of features for each picture or video.

    Each PATH is a file, or a folder that is searched with its subfolders. Other files
    are passed over. A file that cannot be read is named and makes the exit status 1,
    and the other rows are still written.

    \b
    lbpbook features photos -o features.csv
    lbpbook features photos -P 8,16,24 -R 1,2,3 -o features.npz
    lbpbook features photos -d ltp --set threshold=5 -o features.csv
    lbpbook features clips -d lbp-top -o features.csv
    """
    from lbpbook._rows import CLIP_SUFFIXES

    from ._tables import open_table, writing

    paths = list(dict.fromkeys(paths))
    if twice := [name for name in extra if parameters.get(name) is not None]:
        raise click.UsageError(
            f"{twice[0]} is given twice. Leave --set {twice[0]} out."
        )
    entry = load_descriptor(
        descriptor or _default_descriptor(paths), **parameters | extra
    )
    is_video, axis = entry.ndim == 3, -1 if channels or entry.channels else None
    if grid is not None:
        if isinstance(grid, int) or not 2 <= len(grid) <= entry.ndim:
            raise click.UsageError(
                "--grid takes ROWS COLUMNS, or for videos FRAMES ROWS COLUMNS."
            )
        grid = (1, *grid)[-entry.ndim :]
    try:
        columns = entry.feature_names(grid)
    except (TypeError, ValueError) as error:
        raise click.UsageError(str(error)) from error
    with user_errors(), plain_messages(), contextlib.ExitStack() as stack:
        table = stack.enter_context(contextlib.closing(open_table(output, paths)))
        rows, report = stack.enter_context(
            Reading(nodata, max_pixels, workers, progress).rows(
                partial(entry, normalize=not counts, grid=grid, channel_axis=axis),
                paths,
                lambda path: not is_video or suffix_of(path) in CLIP_SUFFIXES,
                clips=is_video,
                takes_one=True,
                channel_axis=axis,
                folder=table.folder,
            )
        )
        width = _fill(table, rows, report)
        if table.rows:
            if channels:
                columns = entry.feature_names(grid, width // len(columns))
            with writing(output) as file:
                table.write(file, columns)
        hint = "" if is_video else "For the videos, run with --descriptor vlbp."
        report.finish(output, table.rows, f"{width} {entry.name} features", hint)


def _fill(table: Table, rows: Iterable[Row], report: Report) -> int:
    """Add the rows that are as wide as the first, and return that width."""
    width = 0
    for row in rows:
        width = width or row.result.size
        if row.result.size == width:
            table.add(row.name, row.result.ravel())
        else:
            report.fail(
                row.name, f"it has other channels than the first {report.kind}."
            )
    return width


def _default_descriptor(paths: Sequence[str]) -> str:
    others = set()
    for suffix in map(suffix_of, list_files(paths)):
        if suffix in IMAGE_SUFFIXES:
            return "lbp-hf"
        others.add(suffix)
    return "vlbp" if others.intersection(VIDEO_SUFFIXES) else "lbp-hf"
