"""Why a pair is confused: planted causes are named, and absent ones are not."""

from dataclasses import replace

import numpy as np
import pytest
from benchmark_explanations import moves
from helpers import ROOT, finding
from PIL import Image, ImageDraw
from scipy import ndimage
from sklearn.datasets import load_iris

from digitfuzz import FuzzyHyperplaneSVC, analyze, load, load_run, load_sample
from digitfuzz._statistics import mean_differences
from digitfuzz.analysis import membership_sentences
from digitfuzz.analysis._strokes import centres_of_pair, traits
from digitfuzz.membership import grade
from digitfuzz.preprocessing import Pictures
from digitfuzz.svm import hyperplanes_of

FIXED = {"C": 8, "gamma": 1.0, "membership__lambda1": -0.98}  # spares the search


@pytest.fixture(scope="module")
def digits():
    return load_sample().select(4, 9).subset(slice(500))


@pytest.fixture(scope="module")
def run(digits):
    return analyze(digits, params=FIXED, reference=None)


def drawn(*strokes, width=5):
    picture = Image.new("L", (80, 80))
    for stroke in strokes:
        ImageDraw.Draw(picture).line(stroke, 255, width, joint="curve")
    return np.asarray(picture)


def test_traits_of_drawn_shapes():
    box = [(20, 10), (60, 10), (60, 70), (20, 70), (20, 10)]
    shapes = {
        "eight": drawn(box, [(20, 40), (60, 40)]),
        "cross": drawn([(40, 10), (40, 70)], [(15, 40), (65, 40)]),
        "broken": drawn([(40, 10), (40, 33)], [(40, 47), (40, 70)]),
        "leaning": drawn([(55, 10), (25, 70)]),
        "bold": drawn(box, width=15),
    }
    found = traits(Pictures.of(list(shapes.values()), "tone", 1).frames).set_axis(list(shapes))
    assert found.loops.tolist() == [2, 0, 0, 0, 1]
    assert found.ends.tolist() == [0, 4, 4, 2, 0]
    assert found.pieces.tolist() == [1, 1, 2, 1, 1]
    assert found.slant["leaning"] == pytest.approx(26.6, abs=2) and abs(found.slant["cross"]) < 1
    assert found.thickness.idxmax() == "bold"
    assert found.width["cross"] == pytest.approx(50 / 60, abs=0.1) and found.width["broken"] < 0.2


def broken(image):
    image = np.array(image)
    for at in len(image) // 3, 2 * len(image) // 3:
        image[at - 1 : at + 2] = 0
    return image


def thickened(image):
    return ndimage.grey_dilation(np.pad(image, 4), size=(6, 6))


@pytest.mark.parametrize(("spoil", "trait"), [(broken, "pieces"), (thickened, "thickness")])
def test_a_planted_cause_is_named(digits, run, spoil, trait):
    images = [spoil(image) if row % 8 == 0 else image for row, image in enumerate(digits.images)]
    why = analyze(load(images, digits.labels), params=FIXED, reference=None).explain(4, "9")
    named = why.traits.query("trait == @trait")
    assert len(named) and (named.doubtful > named.clear).all()
    assert any("scans" in line for line in why.advice)
    assert run.explain(4, 9).traits.query("trait == @trait and effect > 0").empty


def test_features_that_ignore_the_pictures_name_no_trait(digits):
    features = np.random.default_rng(0).normal(size=(500, 5)) + 1.5 * (digits.labels == 9)[:, None]
    result = analyze(digits, features=features, params={"C": 1}, reference=None)
    why = result.explain(4, 9)
    assert all(side.clear_mean is not None for side in why.directions)
    assert why.traits.empty
    assert result.ink_evidence([0]) is None


def test_chance_and_writers_name_nothing():
    rng, alarms = np.random.default_rng(0), []
    writers = np.arange(300) // 25
    for _ in range(150):
        # A rare count, and a trait that follows the writer, as doubt does too.
        values = np.c_[rng.random(300) < 0.03, rng.normal(size=12)[writers] + rng.normal(size=300)]
        chosen = rng.random(300) < rng.beta(0.5, 4, 12)[writers]
        by_writer = mean_differences(values, chosen, writers.astype(str))[1]
        alarms.append([*by_writer, mean_differences(values, chosen, np.full(300, ""))[1][1]])
    rare, by_writer, ignoring_writers = np.mean(np.array(alarms) < 0.01, axis=0)
    assert rare < 0.02 and by_writer < 0.03 and ignoring_writers > 0.15


def test_the_counts_and_examples_follow_from_the_samples(run):
    why, samples = run.explain(9, 4), run.samples
    pair = run.pairs.iloc[0]
    assert why.styles.errors.sum() == pair.confused and why.writers is None
    assert samples.label[why.examples].tolist() == [9] * 6 + [4] * 6
    assert samples.centre[why.examples[:6]].is_monotonic_decreasing
    in_band = samples.decision.between(0, 1, "neither")
    assert sum(len(side.doubtful) for side in why.directions) == pair.doubtful == in_band.sum()
    assert finding(run, "worst pair").rows == list(np.flatnonzero(in_band))
    with pytest.raises(ValueError, match="different"):
        run.explain(4, "4")
    with pytest.raises(ValueError, match="5"):
        run.explain(4, 5)


def test_swapped_labels_are_no_confusion():
    digits = load_sample().select(3, 4, 9).subset(slice(600))
    writers = (np.arange(600) % 10).astype(str)
    swapped = (writers == "0") & (digits.labels != 9)
    labels = np.where(swapped, 7 - digits.labels, digits.labels)
    result = analyze(replace(digits, labels=labels, writers=writers), params=FIXED, reference=None)
    assert result.pairs[["first", "second"]].iloc[0].tolist() != [3, 4]
    assert result.pairs.query("first == 3 and second == 4").wrong_labels.item() > 30
    assert "Mend labels" in (advice := result.explain(3, 4).advice[0]) and "by 0" in advice


def test_a_rare_style_leads_and_is_advised():
    digits = load_sample().select(1, 7).subset(slice(500))
    flagged = np.flatnonzero(digits.labels == 1)[:20]
    sevens = load_sample().select(7).images[-20:]
    images = list(digits.images)
    for row, seven in zip(flagged, sevens, strict=True):  # a 1 that is written almost as a 7
        images[row] = np.asarray(Image.fromarray(np.uint8(seven)).resize((9, 20)))
    result = analyze(load(images, digits.labels), params=FIXED, reference=None)
    style = result.samples["style"][flagged].mode()[0]
    assert result.styles.sphere.iloc[0] == style
    assert style in result.explain(1, 7).rare_styles


def test_ink_evidence_is_faithful_to_the_pictures(digits, run):
    moved = moves(run, digits, run.samples.centre.nsmallest(30).index.to_numpy())
    random = abs(moved["random"]).mean()
    assert -moved["for"].mean() > 3 * random and moved["against"].mean() > random


@pytest.mark.parametrize("kernel", ["rbf", "vague_sigmoid"])
def test_one_pairs_centres_are_those_of_its_own_classifier(kernel):
    (X, y), model = load_iris(return_X_y=True), FuzzyHyperplaneSVC(kernel=kernel, gamma=0.5)
    planes = hyperplanes_of(model.set_params(tol=1e-7).fit(X, y))
    alone = model.fit(X[y > 0], y[y > 0]).decision_function(X)
    assert centres_of_pair(planes, X, 2, 1) == pytest.approx(alone, abs=1e-4)
    assert centres_of_pair(planes, X, 1, 2) == pytest.approx(-alone, abs=1e-4)


def test_a_membership_follows_from_its_distance(run):
    found = run.memberships(run.samples.index)
    assert np.allclose(grade(found.distance / found.radius, -0.98), found.membership, atol=1e-3)
    assert found.sphere.tolist() == run.samples.sphere.tolist()
    assert run.memberships(run.samples.id[[7, 3]]).equals(found.loc[[7, 3]])
    rows = [(found.membership - 0.5).abs().idxmin(), found.membership.idxmin()]
    on_surface, far = membership_sentences(run, rows)
    assert "middling" in on_surface[0] and "low" in far[0]


@pytest.mark.parametrize("version", [1, 2])
def test_stored_runs_are_explained(version):
    old = load_run(ROOT / f"tests/analysis/stored/format-{version}")
    assert "What would help" in str(old.explain(*old.summary["classes"][:2]))
    assert abs(old.ink_evidence(old.readable.index[:2])).max() == 1
    assert len(old.memberships(old.readable.index[:2])) == 2


def test_a_disowned_sphere_is_a_style_unless_its_digits_are_strays(run):
    styles = replace(run._model.styles, disowned=np.ones_like(run._model.styles.disowned))
    first, second, third = run.spheres.nlargest(3, "size").sphere
    samples = run.samples.copy()
    samples.loc[samples["style"] == second, "verdict"] = "mislabelled"
    samples.loc[samples.index[samples["style"] == third][4:], "style"] = first
    told = replace(run, samples=samples, _model=replace(run._model, styles=styles))
    assert told.spheres.coherent[[first, second, third]].tolist() == [True, False, False]


def test_a_writer_is_named_only_with_more_than_their_share_of_doubt(run):
    doubtful = run.explain(4, 9).directions[0].nearest
    writers = (run.samples.index % 8).astype(str).to_numpy(object)
    even = replace(run, samples=run.samples.assign(writer=writers)).explain(4, 9)
    assert not even.writers.stands_out.any()
    writers[doubtful[:20]] = "anna"
    why = replace(run, samples=run.samples.assign(writer=writers)).explain(4, 9)
    assert why.writers.query("stands_out").writer.tolist() == ["anna"]
    assert any(line.startswith("Look at how writer anna writes 4") for line in why.advice)
