"""What is drawn, pixel by pixel, and that the user's matplotlib has no say in it."""

import base64
import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from helpers import texts
from PIL import Image

from digitfuzz import load, plotting
from digitfuzz.plotting._canvas import DPI, Canvas
from digitfuzz.plotting._figure import Plot
from digitfuzz.plotting._raster import paint
from digitfuzz.plotting._review import draw_review, panels_of

THEIRS = {
    "image.origin": "lower",
    "text.usetex": True,
    "text.color": "white",
    "font.family": ["serif"],
    "font.weight": "bold",
    "figure.facecolor": "black",
    "axes.facecolor": "black",
    "axes.grid": True,
    "xtick.direction": "in",
    "figure.autolayout": True,
    "savefig.bbox": "tight",
    "savefig.transparent": True,
}


def pixels(figure, **options):
    figure.savefig(file := io.BytesIO(), **options)
    return np.asarray(Image.open(file).convert("L"))


def corner():
    """A wide picture whose top left quarter is black, in the square from 1 to 2 inches."""
    picture, canvas = np.full((10, 20), 200, np.uint8), Plot()
    picture[:5, :10] = 0
    canvas.digit(1, 1, 1, picture)
    return canvas.finish(2)


@pytest.mark.parametrize("dpi", [50, DPI])
def test_a_picture_is_upright_undistorted_and_in_its_frame(dpi):
    rows, columns = np.nonzero(pixels(corner(), dpi=dpi) < 60)
    box = np.array([rows.min(), rows.max() + 1, columns.min(), columns.max() + 1]) / dpi
    assert box == pytest.approx([1.28, 1.5, 1.06, 1.5], abs=0.025)


def test_a_picture_has_its_size_and_resolution_in_svg():
    corner().savefig(file := io.StringIO(), format="svg")
    data, width = re.search(r'base64,([^"]*)".*?width="([\d.]+)"', file.getvalue(), re.S).groups()
    assert float(width) / 72 == pytest.approx(1, abs=0.01)
    assert Image.open(io.BytesIO(base64.b64decode(data))).width == DPI


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_any_script_is_drawn_or_spelt_out_without_a_warning(suffix, caplog):
    canvas, raster = Plot(), Canvas()
    for text in ("二", "七", "٣ ७ 😀", "a\tb\udcff\U0010fffd"):
        canvas.text(1, 0.2, text, bold=True)
        raster.text(1, 0.2, text, bold=True, ha="center")
    assert np.min(paint(raster, 0.5)) == 0
    canvas.finish(0.5).savefig(io.BytesIO(), format=suffix)
    written = texts(canvas.axes.figure)
    assert written[0] in ("二", r"\u4e8c") and written[3] == r"a\tb\udcff\U0010fffd"
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_the_users_settings_neither_leak_in_nor_change(awkward):
    result = awkward[1]
    plots = [
        lambda: plotting.plot_review(result),
        lambda: plotting.plot_pair(result),
        lambda: plotting.plot_spheres(result, "four"),
        lambda: plotting.plot_digit(result, "four/0.png"),
        lambda: plotting.plot_gallery(result, most=1),
        lambda: plotting.plot_preview(load(awkward[0]), 2),
    ]
    expected = [pixels(plot(), dpi=40) for plot in plots]
    with matplotlib.rc_context(THEIRS), ThreadPoolExecutor(4) as threads:
        drawn = list(threads.map(lambda plot: pixels(plot(), dpi=40), plots))
        with pytest.raises(ValueError):
            plotting.plot_style(result, -1)
        assert {key: matplotlib.rcParams[key] for key in THEIRS} == THEIRS
    assert [np.array_equal(*both) for both in zip(drawn, expected, strict=True)] == [True] * 6


def test_both_painters_put_the_same_ink_in_the_same_places(awkward, tmp_path):
    result = awkward[1]
    plotting.save_pictures(result, tmp_path)
    why = result.explain(*result.pairs[["first", "second"]].iloc[0])
    figures = {
        "gallery": plotting.plot_gallery(result),
        "explanation": plotting.plot_explanation(why),
    }
    for name, figure in figures.items():
        theirs, ours = Image.fromarray(pixels(figure)), Image.open(tmp_path / f"{name}.png")
        assert ours.size == pytest.approx(theirs.size, abs=1)
        both = [np.ravel(one.convert("L").resize((70, 70), Image.BOX)) for one in (theirs, ours)]
        assert np.corrcoef(both)[0, 1] > 0.97


def test_the_review_has_its_curve_at_the_right_height(awkward):
    draw_review(canvas := Canvas(), panels_of(awkward[1]))
    lines = [points for points, *_ in canvas.lines]
    scale = [float(text[2][:-1]) / 100 for text in canvas.texts if text[4] == "right"]
    heights = [line[0, 1] for line in lines[: len(scale)]]
    first = np.interp(-max(lines, key=len)[0, 1], np.negative(heights), scale)
    assert first == pytest.approx(awkward[1].summary["train"]["error"]) and first > 0


def test_a_runs_pictures_need_no_matplotlib(awkward, tmp_path):
    code = (
        "import sys, pathlib, digitfuzz, digitfuzz.plotting as p;"
        "p.save_pictures(digitfuzz.load_run(sys.argv[1]), pathlib.Path(sys.argv[2]));"
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, awkward[2], tmp_path], check=True)
