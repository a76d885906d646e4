import numpy as np
import pytest
from helpers import texts
from scipy.spatial.distance import cdist

from digitfuzz import analyze, load
from digitfuzz.analysis._pictures import Album
from digitfuzz.plotting import plot_digit, plot_gallery, plot_preview, plot_review, plot_spheres
from digitfuzz.plotting._style import portrait


def test_the_gallery_is_exactly_the_band_in_order(demo):
    band = demo.samples.query("0 < decision < 1").sort_values(["label", "decision"])
    figure = plot_gallery(demo)
    words = texts(figure)
    at = [k for k, word in enumerate(words) if word.startswith("train-")]
    assert [words[k] for k in at] == list(band.id)
    assert [float(words[k - 1]) for k in at] == pytest.approx(list(band.decision), abs=1e-3)
    assert len(figure.axes[0].images) == 60
    assert len(figure.axes[0].lines) == (band.decision < 0.5).sum() > 0  # the crosses


def test_a_full_or_empty_gallery_says_so(demo, sample):
    assert any(
        word.startswith("50 of the 60 digits in the band are left out")
        for word in texts(plot_gallery(demo, most=5))
    )
    assert "The band is empty" in " ".join(
        texts(plot_gallery(analyze(sample.subset(slice(400)), (0, 1), review=0)))
    )


def test_a_one_on_a_large_page_is_drawn_as_written():
    page = np.full((256, 256), 255, np.uint8)
    page[60:180, 100:112] = 0
    ink = portrait(Album.of([page], 1), 0) < 128
    assert (ink.any(axis=1).sum(), ink.any(axis=0).sum()) == (60, 6)


def test_the_review_curve_passes_through_what_the_summary_reports(demo):
    share, error = plot_review(demo).axes[0].lines[0].get_data()
    assert error[0] == demo.summary["train"]["error"]
    assert error[np.searchsorted(share, 0.05)] == demo.summary["train"]["error_outside_band"]


def test_a_digit_is_shown_with_its_true_neighbours(demo, twos_and_sevens):
    X, y = twos_and_sevens
    order = cdist(X[:1], X)[0].argsort()[1:]
    shown = [
        word for word in texts(plot_digit(demo, demo.samples.id[0])) if word in set(demo.samples.id)
    ]
    assert [shown[0], shown[5]] == [
        demo.samples.id[order[y[order] == label][0]] for label in (y[0], 9 - y[0])
    ]


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_odd_names_are_drawn_as_text_in_every_format(awkward, tmp_path, suffix):
    data, result, _ = awkward
    figures = [plot_gallery(result), plot_spheres(result, "$7$"), plot_preview(load(data), 6)]
    figures += [
        plot_digit(result, id) for id in ("four/$\\no$.png", "$7$/0.png", "four/broken.png")
    ]
    for figure in figures:
        figure.savefig(
            path := tmp_path / f"figure.{suffix}", dpi=50
        )  # as mathematics, \no would raise
        assert path.stat().st_size > 1000
    assert texts(figures[3])[0].startswith("four/$\\no$.png, labelled four")
