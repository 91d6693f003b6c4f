"""Run each chapter's block for the reader's own files, alone, on other pictures."""

import re
import tracemalloc

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw
from skimage import data

import lbpbook
from lbpbook.io import read_image, to_grey

from . import rules
from .names import imports, needs_and_sets

YOURS = re.compile(r"^(\w+) = .*  # Yours:.*$", re.MULTILINE)
# The chapters show none of these three pictures.
SURFACES = {
    "fur": data.chelsea()[:288, :320],
    "stain": data.immunohistochemistry()[224:, 192:],
    "sky": data.hubble_deep_field()[:288, :320],
}


def block(chapter):
    cells = rules.read(rules.CHAPTERS / "your-data" / f"{chapter}.ipynb")["cells"]
    (cell,) = (c for c in cells if "own-data" in c["metadata"].get("tags", ()))
    # A block that needs a package beyond the book's is text, between fences.
    return "".join(cell["source"]).removeprefix("```python\n").removesuffix("```")


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
    }


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a block twice in the read-only ``tmp_path``; return its lines and names."""

    def run(chapter, *paths):
        given = iter(paths)
        source, count = YOURS.subn(
            lambda m: f"{m[1]} = {next(given)!r}", block(chapter)
        )
        assert count == len(paths)
        monkeypatch.chdir(tmp_path)
        before, names, printed = contents(tmp_path), {}, []
        for path in before:
            path.chmod(0o555)
        try:
            for _ in range(2):
                exec(source, names)
                printed.append(capsys.readouterr().out.splitlines())
        finally:
            for path in before:
                path.chmod(0o755)
        # Permissions do not stop an administrator, so compare as well.
        assert contents(tmp_path) == before
        assert printed[0] == printed[1]
        return printed[0], names

    return run


def save(picture, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture)
    picture.save(path, **options)


@pytest.mark.parametrize("chapter", ["folder", "segment", "regions", "slides"])
def test_a_chapter_has_one_folder_of_its_own_and_it_is_temporary(chapter):
    code = rules.source(
        rules.read(rules.CHAPTERS / "your-data" / f"{chapter}.ipynb"), "code"
    )
    assert re.findall(r"\bstand_in = .*", code) == ["stand_in = Path(temporary.name)"]
    assert "temporary = tempfile.TemporaryDirectory()" in code
    assert "stand_in" not in YOURS.sub("", block(chapter))


def test_folder(run, tmp_path):
    for name, surface in SURFACES.items():
        home = tmp_path / "my photos" / name
        save(surface[:140, :150], home / "a.JPG", quality=95)
        save(surface[:120, 150:], home / "2019" / "b.png")
        save(Image.fromarray(surface[140:, :130]).convert("RGBA"), home / "c.png")
        save(surface[130:, 130:], tmp_path / "new" / f"{name} é.png")
        save(
            surface[60:230, 40:260],
            tmp_path / "new" / "more" / f"{name}.webp",
            lossless=True,
        )
    (tmp_path / "my photos" / "notes.txt").write_text("mine")
    (tmp_path / "features.csv").write_text("mine")
    save(data.camera(), tmp_path / "my photos" / "cover.png")

    lines, names = run("folder", "my photos", str(tmp_path / "new"))
    assert set(names["classes"]) == set(SURFACES)
    forms = "{0} é.png: {0}", "more/{0}.webp: {0}"
    assert sorted(lines) == sorted(f.format(name) for f in forms for name in SURFACES)


PAIR = np.hstack([SURFACES["fur"], SURFACES["sky"]])
HEIGHT, WIDTH = PAIR.shape[:2]
SIDES = np.tile(1 + (np.arange(WIDTH) >= WIDTH // 2), (HEIGHT, 1))


def soft_strokes(left, right):
    """A transparent layer with two strokes, whose edges are smoothed."""
    layer = Image.new("RGBA", (3 * WIDTH, 3 * HEIGHT))
    pen = ImageDraw.Draw(layer)
    pen.line([(100, 100), (800, 400), (200, 780)], left, 21)
    pen.line([(1100, 100), (1800, 400), (1200, 780)], right, 21)
    return layer.reduce(3)


def strokes_on(ground, left="#22b14c", right="#ed1c24"):
    return Image.alpha_composite(ground.convert("RGBA"), soft_strokes(left, right))


def numbered_strokes():
    numbers = np.zeros((HEIGHT, WIDTH), np.uint8)
    numbers[30:260, 150:158], numbers[30:260, 470:478] = 1, 2
    return Image.fromarray(numbers)


def with_palette(picture):
    # As grey, the two colours are equal.
    picture.putpalette([0, 0, 0, 0, 130, 0, 255, 0, 0])
    return picture


STROKES = {
    "layer": lambda: soft_strokes("#22b14c", "#ed1c24"),
    "black pen on a layer": lambda: soft_strokes("black", "white"),
    "white canvas": lambda: strokes_on(Image.new("L", (WIDTH, HEIGHT), 255)),
    "copy": lambda: strokes_on(Image.fromarray(PAIR)).convert("RGB"),
    "palette": lambda: with_palette(numbered_strokes()),
    "numbers": numbered_strokes,
}


@pytest.mark.parametrize("kind", STROKES)
def test_segment(run, tmp_path, kind):
    save(PAIR, tmp_path / "photo.jpg", quality=95)
    save(STROKES[kind](), tmp_path / "strokes.png")
    lines, names = run("segment", "photo.jpg", "strokes.png")
    assert len(lines) == 2
    assert np.mean(names["segments"] == SIDES) > 0.9


@pytest.mark.parametrize(
    ("strokes", "message"),
    [
        (lambda: numbered_strokes().reduce(2), "size of the picture"),
        (lambda: soft_strokes("red", "red"), "two or more colours"),
    ],
)
def test_segment_says_what_is_wrong_with_the_strokes(run, tmp_path, strokes, message):
    save(PAIR, tmp_path / "photo.png")
    save(strokes(), tmp_path / "strokes.png")
    with pytest.raises(ValueError, match=message):
        run("segment", "photo.png", "strokes.png")


def cut_out(picture):
    """The top rows are transparent, and hold noise."""
    rgba = np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)])
    rgba[:88] = np.random.default_rng(0).integers(256, size=rgba[:88].shape)
    rgba[:88, :, 3] = 0
    return rgba


def test_segment_leaves_out_what_is_transparent(run, tmp_path):
    save(cut_out(PAIR), tmp_path / "photo.png")
    save(numbered_strokes(), tmp_path / "strokes.png")
    _, names = run("segment", "photo.png", "strokes.png")
    assert not names["segments"][:88].any()

    save(PAIR[88:], tmp_path / "photo.png")
    save(np.asarray(numbered_strokes())[88:], tmp_path / "strokes.png")
    _, cropped = run("segment", "photo.png", "strokes.png")
    np.testing.assert_array_equal(names["segments"][88:], cropped["segments"])


def features(table):
    return np.column_stack(list(table.values())[2:])


LABELS = np.zeros((HEIGHT, WIDTH), np.uint8)
LABELS[20:200, 30:250], LABELS[100:, 400:] = 1, 2
PALETTE = with_palette(Image.fromarray(LABELS))
ON_A_LAYER = np.dstack([PALETTE.convert("RGB"), np.uint8(255) * (LABELS > 0)])
ON_A_LAYER[LABELS == 0, :3] = 255


@pytest.mark.parametrize(
    ("name", "labels", "numbers"),
    [
        ("palette.png", PALETTE, [1, 2]),
        ("colours.png", PALETTE.convert("RGB"), [0x008200, 0xFF0000]),
        ("layer.png", ON_A_LAYER, [0x008200, 0xFF0000]),
        ("16-bit.png", LABELS * np.uint16(300), [300, 600]),
        ("int64.tif", LABELS.astype(np.int64), [1, 2]),
        ("float.TIF", LABELS.astype(np.float32), [1, 2]),
        ("mask.png", LABELS == 1, [1]),
    ],
)
def test_regions(run, tmp_path, name, labels, numbers):
    save(PAIR, tmp_path / "photo.jpg")
    if name.endswith(".png"):
        save(labels, tmp_path / name)
    else:
        tifffile.imwrite(tmp_path / name, labels)
    lines, names = run("regions", "photo.jpg", name)

    photo = read_image(tmp_path / "photo.jpg", channels=True)
    for k, (line, number) in enumerate(zip(lines, numbers, strict=True)):
        inside = np.equal(LABELS, k + 1)
        count = lbpbook.lbp_histogram(inside, 8, 2, mask=inside, normalize=False).sum()
        assert line.startswith(f"label {number}, {count} patterns: [0.")
        expected = lbpbook.lbp_hf(photo, 8, (1, 2), mask=inside, channel_axis=-1)
        np.testing.assert_array_equal(features(names["table"])[k], expected)


def test_regions_leave_out_what_is_transparent(run, tmp_path):
    save(cut_out(PAIR), tmp_path / "photo.png")
    save(LABELS, tmp_path / "labels.png")
    _, names = run("regions", "photo.png", "labels.png")
    expected = lbpbook.lbp_hf(
        PAIR[88:], 8, (1, 2), regions=LABELS[88:], channel_axis=-1
    )
    np.testing.assert_array_equal(features(names["table"]), expected)


@pytest.fixture
def nib():
    return pytest.importorskip("nibabel")


SPACING = (0.8, 1.25, 3)
SCAN = np.stack([PAIR[k : k + 40, 300:330, 0] for k in range(12)], -1).astype(np.int16)
ORGANS = np.zeros(SCAN.shape, np.uint8)
ORGANS[2:20, 3:25, 1:9], ORGANS[22:, 10:, 4:], ORGANS[25:, :8, 2] = 1, 4, 7


def nifti(nib, voxels, degrees=0, spacing=SPACING):
    affine = np.diag([*spacing, 1.0])
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    affine[1:3] = [[cos, -sin], [sin, cos]] @ affine[1:3]
    return nib.Nifti1Image(voxels, affine)


TURN = [[2, -1], [0, 1], [1, -1]]
STORED = {
    "plain": lambda nib: (nifti(nib, SCAN), nifti(nib, ORGANS)),
    "tilted": lambda nib: (nifti(nib, SCAN, 17), nifti(nib, ORGANS, 17)),
    "rounded header": lambda nib: (
        nifti(nib, SCAN, spacing=(0.8, 1.25, 2.9999998)),
        nifti(nib, ORGANS),
    ),
    "scan turned": lambda nib: (
        nifti(nib, SCAN).as_reoriented(TURN),
        nifti(nib, ORGANS),
    ),
    "labels mirrored": lambda nib: (
        nifti(nib, SCAN),
        nifti(nib, ORGANS).as_reoriented([[0, -1], [1, 1], [2, 1]]),
    ),
    "floats with a time axis": lambda nib: (
        nifti(nib, np.where(ORGANS, SCAN, np.nan).astype(np.float32)[..., None]),
        nifti(nib, ORGANS * 0.9999),
    ),
}


@pytest.mark.parametrize("kind", STORED)
def test_scans(run, tmp_path, nib, kind):
    for image, name in zip(STORED[kind](nib), ["ct.nii.gz", "seg.nii"], strict=True):
        nib.save(image, tmp_path / name)
    lines, names = run("scans", "ct.nii.gz", "seg.nii")
    # The margins are 4, 3 and 1 voxels, and region 7 is one slice.
    assert lines == [
        "voxels of 0.8 × 1.25 × 3",
        f"label 1: {10 * 16 * 6} patterns",
        f"label 4: {10 * 14 * 6} patterns",
        "label 7: 0 patterns",
    ]
    expected = lbpbook.lbp_3d_histogram(SCAN, R=3, spacing=SPACING, regions=ORGANS)
    np.testing.assert_array_equal(features(names["table"]), expected)


@pytest.mark.parametrize(
    ("scan", "labels", "degrees", "message"),
    [
        (SCAN, ORGANS[:-1], 0, "another grid"),
        (SCAN, ORGANS, 5, "another grid"),
        (np.stack([SCAN, SCAN], -1), ORGANS, 0, "one volume"),
    ],
)
def test_scans_say_what_is_wrong(run, tmp_path, nib, scan, labels, degrees, message):
    nib.save(nifti(nib, scan), tmp_path / "ct.nii")
    nib.save(nifti(nib, labels, degrees), tmp_path / "seg.nii")
    with pytest.raises(ValueError, match=message):
        run("scans", "ct.nii", "seg.nii")


def scanned(rows, columns):
    """Patches of tissue beside a column of glass, with one patch of another kind."""
    slide = np.tile(data.immunohistochemistry()[:256, :256], (rows, columns, 1))
    slide[:, :256] = 245
    slide[256:512, 512:768] = SURFACES["sky"][:256, :256]
    return slide


def write_pyramid(path, slide, **options):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(slide, subifds=1, tile=(256, 256), **options)
        tiff.write(slide[::4, ::4], subfiletype=1, tile=(256, 256), **options)


WRITERS = {
    "pyramid.ome.tif": lambda path, rgb: write_pyramid(path, rgb, compression="jpeg"),
    "planes.tif": lambda path, rgb: tifffile.imwrite(
        path, np.moveaxis(rgb, -1, 0), photometric="rgb", tile=(240, 240)
    ),
    "strips.tif": lambda path, rgb: tifffile.imwrite(path, rgb, compression="lzw"),
    "16-bit.tif": lambda path, rgb: tifffile.imwrite(
        path, to_grey(rgb) * np.uint16(257)
    ),
    "alpha.tif": lambda path, rgb: Image.fromarray(rgb).convert("RGBA").save(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_slides(run, tmp_path, name):
    pytest.importorskip("dask")
    pytest.importorskip("zarr")
    pytest.importorskip("tifffile", "2025.5.21")  # The first that works with Zarr 3.
    WRITERS[name](tmp_path / name, scanned(3, 4)[:-30, :-7])
    lines, _ = run("slides", name)
    assert lines[0].startswith("9 of 12 patches")
    assert lines[1].startswith("row 256, column 512:")


def test_a_slide_is_never_held_whole(run, tmp_path):
    dask = pytest.importorskip("dask")
    pytest.importorskip("zarr")
    pytest.importorskip("tifffile", "2025.5.21")  # The first that works with Zarr 3.
    slide = scanned(32, 32)
    size = slide.nbytes
    write_pyramid(tmp_path / "slide.tif", slide, compression="zstd")
    source = YOURS.sub(
        lambda m: f"{m[1]} = {str(tmp_path / 'slide.tif')!r}", block("slides")
    )
    names = {}
    tracemalloc.start()
    try:
        with dask.config.set(scheduler="synchronous"):
            exec(source, names)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(names["patches"]) == 31 * 32
    assert peak < size / 2


@pytest.mark.parametrize(
    "chapter", ["folder", "segment", "regions", "slides", "defects"]
)
def test_no_later_cell_takes_the_readers_results_for_the_stand_ins(chapter):
    cells = rules.read(rules.CHAPTERS / "your-data" / f"{chapter}.ipynb")["cells"]
    theirs = set()
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        code = "".join(cell["source"])
        needs, sets = needs_and_sets(code)
        assert not needs & theirs
        if "own-data" in cell["metadata"].get("tags", ()):
            theirs = sets - imports(code)
        else:
            theirs -= sets
