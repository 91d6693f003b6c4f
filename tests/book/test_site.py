"""The built site, read from disk and in Chromium with no network."""

import os
import re
from functools import cache
from importlib import import_module
from inspect import ismodule
from pathlib import Path
from pkgutil import iter_modules
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import lbpbook
import lbpbook_ext

from . import serving
from .rules import CHAPTERS, NOTEBOOKS, read, source
from .serving import SITE

PAGES = sorted(
    path.relative_to(CHAPTERS).with_suffix(".html").as_posix()
    for pattern in ("*.md", "*.ipynb")
    for path in CHAPTERS.rglob(pattern)
    if ".ipynb_checkpoints" not in path.parts
)
PHONE = {"width": 375, "height": 740}
UNFOLD = """async () => {
    document.querySelectorAll(".toggle-hidden .toggle-button").forEach(b => b.click());
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}"""
# What overflows a box that clips it, where the box does not show that it scrolls.
CUT_OFF = """() => [
    ...document.querySelectorAll("article :is(table, .math mjx-container > svg)")
].filter(part => {
    let box = part.parentElement;
    while (getComputedStyle(box).overflowX == "visible" && !box.matches("article"))
        box = box.parentElement;
    const over = part.getBoundingClientRect().right - box.getBoundingClientRect().right;
    return over > 2 && !box.matches(".more-right");
}).map(part => part.parentElement.textContent.slice(0, 60))"""


def need(present, remedy):
    if present:
        return
    if os.environ.get("LBPBOOK_REQUIRE_SITE") == "1":
        pytest.fail(f"{remedy} (LBPBOOK_REQUIRE_SITE=1)")
    pytest.skip(remedy)


def need_module(name):
    try:
        return import_module(name)
    except ImportError:
        need(False, f'{name} is not installed: pip install ".[dev]"')


@pytest.fixture(scope="module", autouse=True)
def built():
    need((SITE / "index.html").exists(), "the site is not built: see the README")


@cache
def parsed(path):
    return need_module("bs4").BeautifulSoup(path.read_bytes(), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in parsed(path).select("[id]")}


@pytest.fixture(scope="module")
def address():
    with serving.served() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    need(serving.CHROMIUM, "Chromium is not on PATH, nor in LBPBOOK_CHROMIUM")
    need(
        (SITE / "_static" / "tex-svg-full.js").exists(),
        "the site has no MathJax of its own: python chapters/_tools/build_site.py",
    )
    need_module("playwright.sync_api")
    with serving.chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, address):
    """Open a page, and fail on any script error, missing file or outside request."""
    page, problems = browser.new_page(viewport=PHONE), []
    page.set_default_timeout(serving.PATIENCE)

    def block(route):
        problems.append(f"asked for {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(address), block)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("response", lambda r: r.status < 400 or problems.append(f"no {r.url}"))

    def visit(name):
        page.goto(address + name)
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield visit
    page.close()
    assert problems == []


@pytest.mark.parametrize("name", PAGES)
def test_internal_links_resolve(name):
    page, broken = SITE / name, []
    for link in parsed(page).select("a[href]"):
        url = urlsplit(link["href"])
        if url.scheme:
            continue
        target = Path(page.parent, unquote(url.path)).resolve() if url.path else page
        if not target.is_file() or (
            url.fragment and unquote(url.fragment) not in anchors(target)
        ):
            broken.append(link["href"])
    assert broken == []


@pytest.mark.parametrize("name", PAGES)
def test_page_renders_on_a_phone(visit, name):
    page = visit(name)
    article = page.locator("article.bd-article")
    formulas = article.locator(".math")
    assert formulas.locator("mjx-container > svg").count() == formulas.count()
    # MathJax draws an error as a message, and an unknown command in red.
    assert article.locator("[data-mjx-error], mjx-container [fill=red]").count() == 0
    for image in article.locator("img").all():
        assert image.evaluate("image => image.naturalWidth") > 0
        assert " " in image.get_attribute("alt")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.evaluate(UNFOLD)
    assert page.evaluate(CUT_OFF) == []


def test_the_menu_opens_on_a_phone(visit):
    page = visit("index.html")
    page.locator("button.primary-toggle:visible").click()
    page.get_by_role("link", name="Uniform patterns").first.click()
    page.wait_for_url("**/patterns/uniform.html")


def test_a_solution_unfolds(visit):
    solution = visit("patterns/operator.html").locator(".solution").first
    assert "toggle-hidden" in solution.get_attribute("class")
    solution.locator(".admonition-title").click(position={"x": 5, "y": 5})
    assert "toggle-hidden" not in solution.get_attribute("class")
    assert "14 = 1110" in solution.inner_text()


def test_a_click_on_a_title_unfolds_that_solution_alone(visit):
    page = visit("patterns/operator.html")
    title = page.locator(".solution > .admonition-title").nth(1)
    assert title.locator("a").count() == 0
    for x in 50, 150, 250:
        title.click(position={"x": x, "y": 15})
    unfolded = page.locator(".solution:not(.toggle-hidden)")
    assert unfolded.count() == 1
    assert unfolded.get_attribute("id") == title.evaluate("t => t.parentElement.id")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_print_is_dark_on_white_without_buttons_or_folded_parts(visit, scheme):
    page = visit("patterns/rotation.html")
    page.emulate_media(color_scheme=scheme)
    page.wait_for_selector(f"html[data-theme={scheme}]")
    page.locator(".solution > .admonition-title").first.click()

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator("button:visible, details:visible").count() == 0
    assert page.locator(".solution:visible").count() == 1
    assert page.locator(".exercise:visible").count() > 1

    def colours(selector, name):
        found = page.locator(selector).evaluate_all(
            f"parts => parts.map(part => getComputedStyle(part).{name})"
        )
        return np.array([re.findall(r"\d+", one)[:3] for one in found], dtype=int)

    assert colours("article :is(h1, p, pre, .n)", "color").mean(axis=1).max() < 128
    assert colours("body", "backgroundColor").min() == 255
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.wait_for_selector(f"html[data-theme={scheme}]")


def test_only_long_equations_shrink_and_they_stay_legible(visit):
    page = visit("patterns/fourier.html")
    page.locator("article section > p").first.evaluate(
        """(text, tex) => {
            const formula = MathJax.tex2svg(tex, {display: false}).outerHTML;
            text.innerHTML += `<span class="math">${formula}</span>`;
        }""",
        "+".join("abcdefghijkl"),
    )
    page.evaluate(UNFOLD)
    widths = page.locator("p span.math mjx-container > svg:not(figure *)").evaluate_all(
        """all => all.map(svg => [
            svg.getBoundingClientRect().width, parseFloat(svg.getAttribute("width"))
        ])"""
    )
    pixels, exes = np.transpose(widths)
    scale = pixels / exes / np.median(pixels / exes)
    assert scale[exes < 20].min() > 0.85  # Tables have slightly smaller type.
    assert 0.7 < scale[exes.argmax()] < 0.99
    assert page.evaluate(CUT_OFF) == []


def test_the_main_table_fits_a_phone(visit):
    table = visit("experiments/texture.html").locator("table.dataframe").first
    assert "LBP-HF" in table.inner_text()
    box = table.bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


def test_a_wide_table_says_so_and_keeps_its_row_names(visit):
    box = visit("reference/paper-map.html").locator(".scrolls:has(> table)").first
    assert "Scroll" in box.evaluate("b => getComputedStyle(b, '::before').content")
    name, last = box.locator("th").first, box.locator("th").last
    left = name.bounding_box()["x"]
    box.evaluate("box => box.scrollLeft = box.scrollWidth")
    box.page.wait_for_function(
        "box => !box.matches('.more-right')", arg=box.element_handle()
    )
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)
    assert last.bounding_box()["x"] >= left + name.bounding_box()["width"] - 1


def test_a_figure_enlarges_by_tap_and_by_keyboard(visit):
    page = visit("experiments/texture.html")
    picture, large = page.locator("figure img").first, page.locator(".enlarged img")
    assert round(picture.bounding_box()["width"]) == PHONE["width"]
    picture.click()
    assert large.bounding_box()["width"] >= picture.evaluate("p => p.naturalWidth")
    page.get_by_role("button", name="Close", exact=True).click()
    large.wait_for(state="detached")
    picture.press("Enter")
    assert large.get_attribute("alt") == picture.get_attribute("alt")
    page.keyboard.press("Escape")
    large.wait_for(state="detached")
    assert picture.evaluate("picture => picture == document.activeElement")


def test_the_contents_drawer_closes_on_a_tap(visit):
    page = visit("patterns/rotation.html")
    page.locator("button.secondary-toggle").click()
    page.locator("dialog[open] a[href='#exercises']").click()
    page.wait_for_function("Math.abs(exercises.getBoundingClientRect().top) < 150")
    assert page.locator("dialog[open]").count() == 0


def search(visit, query):
    """Give the pages found, once every one has its quotation."""
    page = visit(f"search.html?q={query}")
    page.get_by_text(re.compile("Search finished|did not match")).wait_for()
    page.wait_for_load_state("networkidle")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    return {
        item.locator("a").get_attribute("href"): item.inner_text()
        for item in page.locator("ul.search li").all()
    }


def test_search_finds_numbers(visit):
    found = search(visit, "59")
    assert "59" in found["patterns/uniform.html"]
    assert "patterns/uniform.html" in search(visit, "59+bins").keys() <= found.keys()


def test_search_neither_finds_nor_quotes_folded_code(visit):
    page = parsed(SITE / "patterns" / "rotation.html")
    assert "xticks" in "".join(part.text for part in page.select("details"))
    assert "patterns/rotation.html" not in search(visit, "xticks")
    found = search(visit, "patches")
    assert found
    assert not any("import Arc" in text for text in found.values())


def test_the_index_fits_a_phone(visit):
    page = visit("genindex.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(CUT_OFF) == []


def test_the_menu_saves_a_handout(visit):
    page = visit("patterns/rotation.html")
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as saving:
        page.get_by_role("link", name="Handout").click()
    assert saving.value.suggested_filename == "rotation-handout.ipynb"
    handout = SITE / "handouts" / "patterns" / "rotation.ipynb"
    assert saving.value.path().read_bytes() == handout.read_bytes()


def test_the_slider_slides_the_rows_and_keeps_the_magnitudes(visit):
    figure = visit("patterns/rotation.html").locator(".lbp-slider")

    def bars(panel):
        heights = figure.locator(f".{panel} rect").evaluate_all(
            "bars => bars.map(bar => bar.height.baseVal.value)"
        )
        return np.reshape(heights, (7, -1))

    rows, magnitudes = bars("rows"), bars("magnitudes")
    disc = np.hypot(*(np.indices((192, 192)) - 95.5)) <= 96
    pebbles = ndimage.zoom(data.gravel()[:96, :192], (2, 1))
    counts = lbpbook.lbp_histogram(pebbles, 8, 3, mask=disc)
    expected = lbpbook.rotation_rows(counts, 8)
    assert np.corrcoef(rows.ravel(), expected.ravel())[0, 1] > 0.999

    for _ in range(6):
        figure.locator("input").press("ArrowRight")
    assert figure.locator(".angle").inner_text() == "90°"
    assert "rotate(-90deg)" in figure.locator("canvas").get_attribute("style")
    assert not np.allclose(bars("rows"), rows)
    np.testing.assert_array_equal(bars("rows"), np.roll(rows, 2, axis=1))
    np.testing.assert_array_equal(bars("magnitudes"), magnitudes)


def test_the_slider_and_its_bars_agree_after_back(visit):
    page = visit("patterns/rotation.html")
    page.locator(".lbp-slider input").fill("6")
    visit("index.html").go_back()
    page.locator(".lbp-slider .angle", has_text="90°").wait_for()
    assert page.locator(".lbp-slider input").input_value() == "6"


def test_the_api_reference_has_every_public_name():
    inner = [f"lbpbook.{module.name}" for module in iter_modules(lbpbook.__path__)]
    public = [name for name in inner if "._" not in name and name != "lbpbook.cli"]
    names = {
        f"{module}.{name}"
        for module in ["lbpbook", *public]
        for name in import_module(module).__all__
        if not ismodule(getattr(import_module(module), name))
    }
    names |= {f"module-lbpbook_ext.{kernel}" for kernel in lbpbook_ext._KERNELS}
    names |= {"lbpbook_ext.instruction_sets", "lbpbook_ext.patterns.Program"}
    assert names - anchors(SITE / "reference" / "api.html") == set()


def test_each_api_entry_links_to_where_the_book_uses_it():
    page = parsed(SITE / "reference" / "api.html")
    links = {
        entry.dt["id"]: [link["href"] for link in entry.select(".in-the-book a")]
        for entry in page.select("dl.py.function, dl.py.class")
    }
    code = "".join(source(read(path), "code") for path in NOTEBOOKS)
    called = {name for name in links if f"{name}(" in code}
    assert len(called) > 15
    assert [name for name in called if not links[name]] == []
    assert links["lbpbook.datasets.DatasetError"] != []
    assert "../patterns/fourier.html" in links["lbpbook.cross_spectrum"]
    assert "../experiments/faces.html" in links["lbpbook.experiments.align_face"]
    # Many chapters have a variable of this name.
    assert "../patterns/rotation.html" not in links["lbpbook.mr8.histogram"]


def test_the_api_reference_has_the_kinds_of_code_and_the_call_of_a_descriptor():
    page = parsed(SITE / "reference" / "api.html")
    assert '"ternary"' in page.find(id="lbpbook.patterns.Code.kind").parent.text
    assert page.find(id="lbpbook.patterns.Descriptor.__call__")
