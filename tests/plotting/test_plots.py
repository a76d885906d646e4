import io
from dataclasses import replace
from itertools import combinations, cycle

import numpy as np
import pytest
from helpers import QUICK, ROOT, texts
from hypothesis import given, strategies as st
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox
from matplotlib.text import Text
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from digitfuzz import FuzzyHyperplaneSVC, SphereMembership, analyze, load, load_run
from digitfuzz.plotting import (
    plot_digit,
    plot_explanation,
    plot_gallery,
    plot_mistakes,
    plot_pair,
    plot_preview,
    plot_review,
    plot_spheres,
    plot_style,
    plot_writer,
    save_pictures,
)
from digitfuzz.plotting._canvas import framed
from digitfuzz.plotting._figure import Thumbnails
from digitfuzz.plotting._text import fit_id
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures


@pytest.fixture(scope="module")
def planted(sample):
    """2s and 7s by ten writers, with six wrong labels; a model errs on those and on ten more."""
    digits = sample.select(2, 7).subset(slice(300))
    labels, answers = digits.labels.copy(), digits.labels.copy()
    labels[:6], answers[6:16] = 9 - labels[:6], 9 - answers[6:16]
    digits = replace(digits, labels=labels, writers=np.array([f"w{k % 10}" for k in range(300)]))
    X = GradientFeatures().transform(DigitNormalizer().transform(digits.images))
    mine = dict(zip(digits.ids.tolist(), answers.tolist(), strict=True))
    return analyze(
        digits, review=0.1, params={"C": 3, "gamma": 0.5}, predictions=mine, features=X
    ), X


@pytest.fixture
def result(planted):
    return planted[0]


def words(figure):
    return " ".join(texts(figure))


def ids(figure, result):
    """The ids that are written on a figure, in order."""
    known = set(result.samples.id)
    return [text for text in (text.replace("\n", "") for text in texts(figure)) if text in known]


def thumbnails(figure):
    """The pictures on a canvas, or on a map."""
    on_map = [box.offsetbox.get_data() for box in figure.findobj(AnnotationBbox)]
    return [one[-1] for artist in figure.findobj(Thumbnails) for one in artist.shown] + on_map


def changed(result, **columns):
    return replace(result, samples=result.samples.assign(**columns))


def rows_drawn(figure, result):
    pictures, shown = map(result.picture, result.samples.index), thumbnails(figure)
    if figure.findobj(AnnotationBbox):
        pictures = (framed(picture, len(shown[0])) for picture in pictures)
    row_of = {picture.tobytes(): row for row, picture in enumerate(pictures)}
    return [row_of[picture.tobytes()] for picture in shown]


def test_the_gallery_is_exactly_the_band_in_order(result):
    band = result.samples.query("0 < decision < 1").sort_values(["label", "decision"])
    figure = plot_gallery(result)
    values = [float(text) for text in texts(figure) if text.startswith("0.")]
    assert ids(figure, result) == list(band.id) and rows_drawn(figure, result) == list(band.index)
    assert values == pytest.approx(list(band.decision), abs=1e-3)
    strokes = [line for line in figure.axes[0].collections[0].get_segments() if len(line) == 2]
    assert len(strokes) == 2 * (band.decision < 0.5).sum() > 0  # of the crosses


def test_a_full_or_empty_gallery_says_so(result):
    n = len(result.samples.query("0 < decision < 1"))
    assert f"{n - 4} of the {n} digits in the band are left" in words(plot_gallery(result, most=2))
    empty = changed(result, decision=1.0)
    assert "The band is empty" in words(plot_gallery(empty))
    assert "nothing to check" not in words(plot_gallery(empty))
    assert "nothing to check" in words(plot_gallery(changed(empty, verdict="clear")))


@pytest.mark.parametrize(("n", "prefix"), [(30, ""), (140, ""), (300, ""), (300, "long/" * 8)])
def test_a_page_is_filled_and_never_overrun(result, n, prefix):
    decision = np.where(np.arange(300) < n, 0.7, 1)
    figure = plot_gallery(
        changed(result, decision=decision, id=prefix + result.samples.id), page=True
    )
    shown = len(thumbnails(figure))
    assert figure.get_figheight() <= 9.5
    assert shown == n if n < 300 else (figure.get_figheight() > 7.5 and shown > 90)
    assert (f"{n - shown} of the {n} digits" in words(figure)) == (shown < n)


def test_the_review_curve_passes_through_what_the_summary_reports(result):
    share, error = plot_review(result).axes[0].lines[0].get_data()
    train = result.summary["train"]
    assert error[0] == train["error"]
    assert error[np.searchsorted(share, train["band_share"])] == train["error_outside_band"]


def test_the_map_puts_wrong_labels_on_the_side_of_their_true_class(result):
    for pair, right in (((2, 7), 7), ((7, 2), 2)):
        figure = plot_pair(result, pair)
        axes = figure.axes[0].child_axes[0]
        leaders = np.array([line[0] for line in axes.collections[0].get_segments()])
        drawn = result.samples.loc[rows_drawn(figure, result)]
        assert leaders[:, 1] == pytest.approx(drawn.membership.to_numpy())
        assert list(leaders[:, 0] > 0) == list(drawn.predicted == right)
        assert len(set(drawn.index) & set(range(6))) >= 5 and "clear" not in set(drawn.verdict)
        assert len({box.xy for box in figure.findobj(AnnotationBbox)}) == len(drawn)
        inside = drawn.decision.between(0, 1, "neither").to_numpy()
        assert 0 < abs(leaders[inside, 0]).max() <= -axes.patches[0].get_x() < 1.5


def column(height=2.8):
    return Figure((3.5, height), layout="constrained")


def written(figure):
    figure.draw_without_rendering()
    return [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]


@pytest.mark.parametrize("height", [2.2, 4.5])
def test_the_maps_lines_do_not_cross_and_its_pictures_hide_no_dot(result, height):
    crowded = changed(result, verdict=np.where(result.samples.centre < 1.5, "ambiguous", "clear"))
    axes = column(height).subplots()
    plot_pair(crowded, ax=axes).draw_without_rendering()
    shown = [box.offsetbox.get_window_extent() for box in axes.findobj(AnnotationBbox)]
    low, high = axes.transData.transform([(0, 0), (0, 1)])[:, 1]
    assert len(shown) >= 6 and all(box.y0 > high or box.y1 < low for box in shown)

    def parts(line, points):
        (x, y), (a, b) = line[1] - line[0], (points - line[0]).T
        return np.prod(x * b - y * a) < 0

    for one, other in combinations(axes.collections[0].get_segments(), 2):
        assert not (parts(one, other) and parts(other, one))
    key = axes.get_legend().get_window_extent()
    assert key.y0 >= max(high, *(box.y1 for box in shown)) and key.width <= axes.bbox.width


@pytest.mark.parametrize(
    ("plot", "arguments", "on"),
    [
        (plot_pair, (), "ax"),
        (plot_review, (), "ax"),
        (plot_gallery, (), "ax"),
        (plot_review, (), "figure"),
        (plot_gallery, (), "figure"),
        (plot_spheres, (2,), "figure"),
        (plot_style, (0,), "figure"),
        (plot_writer, ("w1",), "figure"),
        (plot_mistakes, (), "figure"),
        (lambda result, **on: plot_explanation(result.explain(2, 7), **on), (), "figure"),
    ],
)
def test_a_plot_fits_a_column_in_the_users_font_without_its_title(result, plot, arguments, on):
    with rc_context({"font.family": "DejaVu Serif"}):
        figure = column(3.5)
        target = figure.subplots() if on == "ax" else figure.subfigures()
        assert plot(result, *arguments, **{on: target}) is figure
        found = written(figure)
    assert list(figure.get_size_inches()) == [3.5, 3.5]
    assert {text.get_fontname() for text in found} == {"DejaVu Serif"}
    titles = ("Digits in the fuzzy", "2 against 7", "Training digits", "One writer", "Your model")
    assert not [text for text in found if text.get_text().startswith(titles)]
    ticks = {text for axes in figure.findobj(type(figure.axes[0])) for text in tick_labels(axes)}
    boxes = [text.get_window_extent() for text in found if text not in ticks]
    assert all(figure.bbox.padded(1).count_contains(box.corners()) == 4 for box in boxes)
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in combinations(boxes, 2))


def tick_labels(axes):
    return [tick.label1 for axis in (axes.xaxis, axes.yaxis) for tick in axis.majorTicks]


def test_text_stays_text_in_svg_and_pdf(result):
    figure = plot_gallery(result, most=1)
    figure.savefig(svg := io.StringIO(), format="svg")
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert ">Digits in the fuzzy band</text>" in svg.getvalue()
    assert b"/FontFile2" in pdf.getvalue() and b"/Type3" not in pdf.getvalue()


def test_a_classifier_with_its_pictures_is_drawn_without_an_analysis(sample):
    digits = sample.select(2, 3, 7).subset(slice(240))
    train, test = digits.subset(slice(150)), digits.subset(slice(150, None))
    svc = FuzzyHyperplaneSVC(5, zero_width=1.0, membership=SphereMembership())
    model = make_pipeline(DigitNormalizer(), GradientFeatures(), svc)
    with pytest.raises(ValueError, match="a fitted FuzzyHyperplaneSVC"):
        plot_gallery(model, digits=test)
    X = model.fit(train.images, train.labels)[:-1].transform(test.images)
    own = svc.fuzzy_decision(X)[np.arange(90), np.searchsorted(svc.classes_, test.labels)]
    right = test.ids[own > 0.5]  # a misread digit's rival need not be its label's strongest
    band = set(right) & set(test.ids[own < 1])
    for figure in (plot_gallery(model, digits=test), plot_gallery(svc, digits=test, features=X)):
        assert set(texts(figure)) & set(right) == band != set()
    assert thumbnails(plot_pair(model, digits=test))  # the worst pair has doubtful digits
    assert thumbnails(plot_pair(svc.set_params(zero_width=2), digits=test, features=X))
    with pytest.raises(ValueError, match="also features="):
        plot_pair(svc, digits=test)
    with pytest.raises(ValueError, match=r"of shape \(90, 392\)"):
        plot_pair(svc, digits=test, features=X[1:])


def test_a_digit_is_shown_with_its_true_neighbours_and_its_writer(planted):
    (result, X), row = planted, 20
    samples, order = result.samples, cdist(X[[row]], X)[0].argsort()[1:]
    shown = samples.set_index("id").loc[ids(plot_digit(result, samples.id[row]), result)]
    assert set(shown.sphere[:5]) == {samples.sphere[row]}
    shown, own, rival = shown[5:], samples.label[row], 9 - samples.label[row]
    nearest = [samples.id[order[samples.label[order] == label][0]] for label in (own, rival)]
    assert list(shown.index[[0, 5]]) == nearest
    assert list(shown.label[10:]) == [own] * 5 + [rival] * 5
    assert set(shown.writer[10:]) == {"w0"} and samples.id[row] not in shown.index


def test_a_digit_has_its_chances_and_cause(result):
    told = changed(result, p_wrong_label=0.83, p_misread=0.25, cause="clipped")
    figure = plot_digit(told, told.samples.id[0])
    for fact in ("label is wrong: 83%", "reading is wrong: 25%", "picture: clipped"):
        assert fact in words(figure)


def test_a_digit_is_shown_with_a_membership_of_ones_own(sample):
    digits, values = sample.select(2, 7).subset(slice(60)), np.linspace(0.5, 1, 60)
    params = QUICK | {"membership": lambda X, y: values[: len(y)]}
    del params["membership__lambda1"]
    figure = plot_digit(result := analyze(digits, params=params, reference=None), digits.ids[0])
    assert list(figure.axes[0].child_axes[1].lines[0].get_xdata()) == [0.5, 0.5]
    highest = np.flatnonzero(digits.labels == digits.labels[0])[:-6:-1]
    assert ids(figure, result)[:5] == list(digits.ids[highest])


@pytest.mark.parametrize("known", ["none", "half", "one class"])
def test_everything_is_drawn_though_labels_are_missing(sample, known, tmp_path):
    digits = replace(sample.select(2, 7).subset(slice(60)), writers=np.repeat(["a", "b"], 30))
    kept = {"none": False, "half": np.arange(60) % 2, "one class": digits.labels == 2}[known]
    labels = np.where(kept, digits.labels.astype(str), "")
    given = (labels, QUICK) if np.any(kept) else (None, None)
    result = analyze(replace(digits, labels=given[0]), params=given[1], review=0.2)
    save_pictures(result, tmp_path)
    figures = [plot_gallery(result), plot_pair(result), plot_spheres(result)]
    figures += [plot_digit(result, digits.ids[0]), plot_writer(result, "a")]
    assert all(map(thumbnails, figures)) and not ids(plot_gallery(result, ids=False), result)
    assert sorted(rows_drawn(figures[-1], result)) == list(range(30))
    assert "labelled" not in " ".join(map(words, figures[:2])).lower().replace("mislabelled", "")
    error = plot_review(result).axes[0].lines[0].get_ydata()[0]
    assert known != "none" or error == pytest.approx(result.samples.p_best_wrong.mean())


def test_styles_are_shown_without_strays(result):
    first = result.samples["style"][100]
    told = changed(result, verdict=np.where(result.samples.membership < 0.6, "outlier", "clear"))
    vars(told)["spheres"] = result.spheres.assign(
        disowned=True, coherent=result.spheres.sphere != first
    )
    drawn = told.samples.loc[rows_drawn(plot_spheres(told), told)]
    assert set(drawn.verdict) == {"clear"} and first not in set(drawn["style"])
    assert "not a style" in words(plot_style(told, first))


def test_a_style_shows_each_of_its_digits_once(result):
    for n in (0, 1, 2, 41):
        told = changed(result, style=(np.arange(300) >= n).astype(int))
        assert sorted(rows_drawn(plot_style(told, 0), told)) == list(range(n))
    best = told.samples[:41].query("verdict == 'clear'").membership.idxmax()
    assert rows_drawn(plot_style(told, 0), told)[0] == best


def test_a_writer_and_a_model_show_their_own_digits(result):
    assert sorted(rows_drawn(plot_writer(result, "w3"), result)) == list(range(3, 300, 10))
    plain = [row for row in range(6, 16) if result.samples.verdict[row] == "clear"]
    assert sorted(rows_drawn(plot_mistakes(result), result)) == plain and len(plain) > 5
    assert not thumbnails(plot_mistakes(changed(result, blame="label")))


@pytest.mark.parametrize(
    ("plot", "argument", "message"),
    [
        (plot_pair, (2, 3), "3"),
        (plot_pair, (2, "2"), "two different classes"),
        (plot_gallery, 2, "two different classes"),
        (plot_style, -1, "no style -1"),
        (plot_style, 999, "no style 999"),
        (plot_style, "a", "no style 'a'"),
        (plot_writer, "nobody", "no writer 'nobody'"),
    ],
)
def test_a_wrong_name_is_refused(result, plot, argument, message):
    with pytest.raises(ValueError, match=message):
        plot(result, argument)


def test_a_run_of_format_1_is_drawn_without_what_it_lacks():
    old = load_run(next(ROOT.glob("tests/**/format-1")))
    for figure in (plot_gallery(old), plot_pair(old), plot_spheres(old), plot_style(old, 0)):
        assert thumbnails(figure)
    assert "Chance" not in words(plot_digit(old, old.samples.id[0]))
    with pytest.raises(ValueError, match="writers are unknown"):
        plot_writer(old, "anyone")
    with pytest.raises(ValueError, match="no predictions"):
        plot_mistakes(old)


def test_memberships_may_be_equal_or_missing(result):
    assert "the same membership" in words(plot_pair(changed(result, membership=1.0)))
    some = changed(result, membership=result.samples.membership.where(result.samples.index < 150))
    dots = [line for line in plot_pair(some).axes[0].child_axes[0].lines if line.get_rasterized()]
    assert sum(np.isfinite(line.get_ydata()).sum() for line in dots) == sum(
        some.samples.verdict == "clear"
    )
    assert thumbnails(plot_spheres(some)) and thumbnails(plot_style(some, 0))


def test_odd_names_are_drawn_as_text_in_every_format(awkward):
    data, result, _ = awkward
    figures = [plot_digit(result, id) for id in ("four/$\\no$.png", "four/broken.png")]
    figures += [plot_gallery(result), plot_pair(result, ("$7$", "=nine"))]
    figures += [plot_preview(load(data), 3)]
    for figure, suffix in zip(figures, cycle(["pdf", "png", "svg"])):
        figure.savefig(file := io.BytesIO(), format=suffix, dpi=40)  # as mathematics, \no raises
        assert file.tell() > 1000
    assert texts(figures[0])[0].startswith("four/$\\no$.png, labelled four")


@given(st.text("ab/-_.", max_size=30), st.integers(2, 14))
def test_an_id_keeps_its_end_and_fits_its_column(id, width):
    lines = fit_id(id, width).split("\n")
    assert len(lines) <= 2 and max(map(len, lines)) <= width
    assert "".join(lines) == (id if len(id) <= 2 * width else "…" + id[1 - 2 * width :])
