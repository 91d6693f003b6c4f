"""``lbpbook predict``: a model's answers for pictures, as a table."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import click

from lbpbook._output import csv_path, csv_text

from ._map_pictures import MapFolder, draw
from ._reading import Reading, reading_options
from ._reporting import plain_messages, shown, user_errors
from ._tables import STDOUT, CsvTable, spare_folder, writing
from ._train import rate_option

if TYPE_CHECKING:
    from lbpbook._rows import Row
    from lbpbook.estimators import DefectDetector, TextureClassifier

    from ._report import Report


@reading_options
@click.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False))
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
    default=STDOUT,
    metavar="FILE",
    help="The .csv file to write.  [default: standard output]",
)
@click.option(
    "--maps",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="For defects: save each picture here, with its defects in red.",
)
@rate_option
def predict(
    model: str,
    paths: Sequence[str],
    output: str,
    maps: str | None,
    rate: float | None,
    **options: Any,
) -> None:
    """Give each picture a class, or say whether it has a defect.

    MODEL is a file from `lbpbook train`. Each PATH is a picture, or a folder that is
    searched with its subfolders. A file that cannot be read is named and makes the
    exit status 1, and the other rows are still written.

    \b
    lbpbook predict model.npz new -o answers.csv
    lbpbook predict cloth.npz today -o answers.csv --maps maps
    """
    from lbpbook.estimators import DefectDetector
    from lbpbook.estimators._model_file import read_model

    paths = list(dict.fromkeys(paths))
    if output != STDOUT and not output.lower().endswith(".csv"):
        raise click.BadParameter("its name must end in .csv.", param_hint="'--output'")
    with user_errors(), plain_messages(), contextlib.ExitStack() as stack:
        table = CsvTable(spare_folder(output, [model, *paths]))
        stack.callback(table.close)
        fitted, names = read_model(model)
        judge: _Classes | _Defects
        if isinstance(fitted, DefectDetector):
            if rate is not None:
                fitted.set_params(false_alarm_rate=rate)
            judge = _Defects(fitted, None if maps is None else MapFolder(maps, paths))
        elif maps is None and rate is None:
            judge = _Classes(fitted, names)
        else:
            raise click.UsageError(
                "--maps and --false-alarm-rate need a model from train --flawless, "
                "and this one is a classifier."
            )
        rows, report = stack.enter_context(
            Reading(**options).pictures(judge.answer, paths, table.folder)
        )
        for row in rows:
            table.add_fields(csv_path(row.name), *judge.fields(row, report))
        if table.rows:
            with writing(output) as file:
                table.write(file, judge.columns)
        report.finish(output, table.rows, f"answers ({judge.summary()})")


class _Classes:
    columns = ("class", "probability", "known", "distance", "zoom", "nearest")

    def __init__(self, model: TextureClassifier, names: list[str]) -> None:
        self.model, self.names, self.unknown = model, names, 0

    def answer(self, image: Any, workers: int) -> Any:
        return self.model._answer_rows([self.model._describe(image, False, workers)])

    def fields(self, row: Row, report: Report) -> list[str]:
        label, shares, nearest, distance, zoom, known = (x[0] for x in row.result)
        self.unknown += not known
        return [
            csv_text(label) if isinstance(label, str) else _other_class(label),
            str(shares.max()),
            _yes_or_no(known),
            str(distance),
            str(zoom),
            csv_path(self.names[nearest]) if self.names else str(nearest),
        ]

    def summary(self) -> str:
        return f"{self.unknown} unlike any class"


class _Defects:
    def __init__(self, model: DefectDetector, maps: MapFolder | None) -> None:
        self.model, self.maps, self.defective = model, maps, 0
        self.columns = ["defective", "score", "threshold", "row", "column", "cue"]
        self.columns += ["map"] if maps else []
        self.threshold = model.offset_

    def answer(self, image: Any, workers: int) -> Any:
        from lbpbook.estimators._defects import Surface, paint

        surface = Surface(image, workers)
        grids = self.model._excess(surface, workers)
        found = self.model._judge(grids)
        if self.maps is None:
            return found, None
        return found, draw(image, paint(grids, surface) + self.threshold)

    def fields(self, row: Row, report: Report) -> list[str]:
        (defective, score, *where), picture = row.result
        self.defective += defective
        fields = [_yes_or_no(defective), *map(str, (score, self.threshold, *where))]
        if self.maps is not None:
            try:
                fields.append(csv_path(self.maps.save(row.source, row.page, picture)))
            except OSError as error:
                cause = error.strerror or str(error)
                report.fail(row.name, f"its map was not saved: {shown(cause)}.")
                fields.append("")
        return fields

    def summary(self) -> str:
        return f"{self.defective} defective"


def _other_class(label: Any) -> str:
    """A model from Python may have numbers for classes. They need no apostrophe."""
    return str(label) if isinstance(label, Real) else csv_text(str(label))


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"
