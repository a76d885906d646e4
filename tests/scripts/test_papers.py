"""Each experiment on a tiny setting."""

import band
import confused_digits
import fuzzy_hyperplane
import learning_from_belief
import matplotlib
import memberships
import numpy as np
import pandas as pd
import parameter_effects
import pytest
import stock_trends
import sweep
import tabular_benchmarks
import vague_sigmoid
from _indicators import indicators, read_prices
from _tabular import load_table
from helpers import ROOT
from pandas.testing import assert_frame_equal
from PIL import Image

from digitfuzz import FuzzyHyperplaneSVC

QUICK, IBM = ["--quick", "--jobs", "1"], ROOT / "data/stocks/IBM.csv"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "savefig.dpi", 40)

    def run(script, *arguments):
        script.main([*map(str, arguments), "--out", str(tmp_path)])
        pictures = [np.asarray(Image.open(path).convert("L")) for path in tmp_path.glob("*.png")]
        assert pictures and all(picture.std() > 10 for picture in pictures)
        return {path.stem: pd.read_csv(path) for path in tmp_path.glob("*.csv")}

    return run


def test_figs_1_and_2(run):
    degrees = run(fuzzy_hyperplane)["fig2-ordering"].degree
    assert list(degrees.round(2)) == [1, 0.93, 0.77, 1, 0.88, 0.75]


def test_a_smaller_vagueness_widens_the_hyperplane(run, monkeypatch):
    monkeypatch.setattr(parameter_effects, "SWEEPS", dict([*parameter_effects.SWEEPS.items()][:1]))
    table = run(parameter_effects, "--folds", 2)["fig3-vagueness"]
    widths = table.query("positive == 'versicolor'")["Fuzzy width"]
    assert widths.iloc[0] > widths.iloc[-1]


def test_table_1_is_the_same_on_dask(run, cluster):
    here = run(tabular_benchmarks, "wine", *QUICK)["table1-own-data"]
    assert len(here) == 5 and here.nested.min() > 90
    there = run(tabular_benchmarks, "wine", "--quick", "--scheduler", cluster.scheduler_address)[
        "table1-own-data"
    ]
    assert_frame_equal(there.drop(columns="fit_ms"), here.drop(columns="fit_ms"))


def test_table_2_for_another_pair(run):
    tables = run(confused_digits, "--pair", 3, 8, "--splits", 1, *QUICK)
    assert len(tables["table2-digits-3-8"]) == 6 and len(tables["fig8-band-3-8"]) == 4
    assert tables["table2-digits-3-8"].test.min() > 90


def test_a_wider_fuzzy_zero_holds_more_and_changes_no_prediction(run):
    table = run(sweep, "--data", ROOT / "data/digits", "--values", 0.8, 1.6)["sweep-zero_width"]
    assert table.in_band[0] < table.in_band[1] and table.errors[0] == table.errors[1]


def test_plain_kernels_follow_the_packages_rule_for_many_classes():
    X, y = load_table("iris")
    plain = vague_sigmoid.PlainKernelSVC("rbf", C=2, gamma=0.5).fit(X, y)
    crisp = FuzzyHyperplaneSVC(C=1, gamma=0.5, margin_width=0).fit(X, y)
    assert plain.decision_function(X) == pytest.approx(crisp.decision_function(X), abs=0.02)


def test_table_3(run):
    table = run(stock_trends, IBM, *QUICK)["table3-own-prices"]
    assert len(table) == 6 and table.walk_forward.between(35, 65).all()


def test_vague_tables(run):
    table = run(vague_sigmoid, "iris", *QUICK)["vague-own-data-table2"].set_index("method")
    assert len(table) == 5 and table.accuracy.min() > 80
    assert table.positive_eigenvalues["RBF"] > table.positive_eigenvalues["tanh"]


def test_no_indicator_sees_the_future():
    prices = read_prices(IBM)
    whole = indicators(prices)
    assert whole.shape[1] == 17 and whole[40:].notna().all(axis=None)
    for day in (45, 200, 500):
        assert_frame_equal(indicators(prices[:day]), whole[:day])
    assert_frame_equal(indicators(prices * [0.5, 0.5, 0.5, 2]), whole)  # nor a later split


def test_the_picture_of_the_band(run, monkeypatch, sample):
    monkeypatch.setattr(band, "load_sample", lambda: sample.select(4, 9).subset(slice(100)))
    run(band)  # which checks that a picture was drawn, and is not blank


def test_memberships_under_wrong_labels(run, monkeypatch):
    monkeypatch.setattr(memberships, "KINDS", {"random": "", "machine": ""})
    table = run(memberships, *QUICK)["memberships"].set_index(["kind", "classifier"])
    assert len(table) == 15 and table.error["none"].max() < 0.1 < table.error["machine", "SVC"]
    assert table.detection["random", "Neighbours' agreement"] > 0.8


def test_a_run_learns_less_of_wrong_labels_than_an_svc(tmp_path, monkeypatch, sample):
    monkeypatch.setattr(learning_from_belief, "load_sample", lambda: sample.select(4, 9))
    monkeypatch.setattr(learning_from_belief, "COSTS", [32])
    learning_from_belief.main(["--size", "120", "--draws", "1", "--out", str(tmp_path)])
    errors = pd.read_csv(tmp_path / "learning-from-belief.csv", index_col="labels").loc["random"]
    assert errors["wrong labels"] == 20 and errors["run"] < errors["tuned SVC"]


def test_users_tables_are_read_or_refused(tmp_path):
    path = tmp_path / "own.csv"
    for text in ("1.5,2,a\n3,4,b\n", "\ufeffid;x;y;kind\r\n0;1.5;2;a\r\n1;3;4;b\r\n;;;\r\n"):
        path.write_bytes(text.encode())
        assert [part.tolist() for part in load_table(str(path))] == [[[1.5, 2], [3, 4]], ["a", "b"]]
    path.write_text("x;y;kind\n1,5;2;a\n")
    with pytest.raises(ValueError, match="line 2: '1,5' is not a plain number"):
        load_table(str(path))
    path.write_text("Date,High,Low,Close,Volume\n01/02/2011,1,1,1,1\n")
    with pytest.raises(ValueError, match="YYYY-MM-DD"):
        read_prices(path)
