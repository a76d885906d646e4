"""Compare a run's classifier, which learns from the belief, with a tuned SVC under wrong labels.

Both learn from the same digits, labels and kind of features, and are tested on clean digits.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from _experiment import launch, options, save
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from digitfuzz import Digits, analyze, load, load_sample
from digitfuzz.experiments import plant_wrong_labels
from digitfuzz.preprocessing import DigitNormalizer, ToneFeatures

WRONG, TAUGHT = 0.2, 100  # the share flipped at random; the other digits that teach the program
GAMMAS, COSTS = (0.125, 0.25, 0.5, 1, 2), (0.125, 0.5, 2, 8, 32)


def svc_errors(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> dict:
    """Return the test error at the setting that the given labels choose, and at the best one."""
    scores, errors = [], []
    for gamma in GAMMAS:
        K, K_test = (rbf_kernel(rows, X, gamma).astype(float) for rows in (X, X_test))
        for svc in (SVC(C=C, kernel="precomputed") for C in COSTS):
            scores.append(cross_val_score(svc, K, y, cv=3).mean())
            errors.append(1 - svc.fit(K, y).score(K_test, y_test))
    return {"tuned SVC": errors[np.argmax(scores)], "SVC in hindsight": min(errors)}


def measure(digits: Digits, size: int, seed: int) -> pd.DataFrame:
    """Return the errors for each kind of label, in one draw of training and test digits."""
    rng = np.random.default_rng(seed)
    parts = np.split(rng.permutation(len(digits)), [TAUGHT, TAUGHT + size, TAUGHT + 3 * size])
    digits = replace(digits, splits=np.full(len(digits), "train"), writers=None)
    taught, train, test = map(digits.subset, parts[:3])
    truth, y_test = np.asarray(train.labels), np.asarray(test.labels)
    pixels = [DigitNormalizer().transform(d.images).reshape(len(d), -1) for d in (taught, train)]
    program = LogisticRegression(max_iter=1000).fit(pixels[0], taught.labels)
    recipe = ToneFeatures().fit(train.images)
    X, X_test, rows = recipe.transform(train.images), recipe.transform(test.images), {}
    for kind, y in {
        "clean": truth,
        "random": plant_wrong_labels(truth, WRONG, "random", rng),
        "program": program.predict(pixels[1]),
    }.items():
        rows[kind] = {"wrong labels": np.mean(y != truth)} | svc_errors(X, y, X_test, y_test)
        for name, reference in (("run", "auto"), ("run, no reference", None)):
            run = analyze(replace(train, labels=y), reference=reference, seed=seed, jobs=1)
            rows[kind][name] = np.mean(run.pipeline.predict(test.images) != y_test)
    return 100 * pd.DataFrame(rows).T


def main(argv: list[str] | None = None) -> None:
    """Write the errors of each draw, and print their means."""
    parser = options(__doc__, searches=False)
    parser.add_argument("data", nargs="*", help="labelled digits (default: the bundled ones)")
    parser.add_argument("--size", type=int, default=1500, help="of the training set")
    parser.add_argument("--draws", type=int, default=2)
    args = parser.parse_args(argv)
    sources = [load(path) for path in args.data] or [load_sample()]
    tables = {
        (digits.name, draw): measure(digits, args.size, args.seed + draw)
        for digits, draw in product(sources, range(args.draws))
    }
    table = pd.concat(tables, names=["data", "draw", "labels"])
    print(table.groupby(["data", "labels"], sort=False).mean().round(1).to_string())
    save(args.out, "learning-from-belief", table.reset_index())


if __name__ == "__main__":
    launch(main)
