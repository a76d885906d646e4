"""What a reference, which never saw these labels, makes of the digits that carry them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from .._parallel import Runner
from .._statistics import count_readings, find_mixed
from ..datasets import Digits, label_text
from ..preprocessing import Pictures
from ..svm import Outputs
from ._collection import Readable
from ._reference import Reference

# Its opinion counts unless it is much the weaker reader: if it expects to misread this share, or
# contradicts over twice as many labels as the run's own model, and a few more.
_MOST_MISREAD, _TIMES_OWN, _FEW = 0.1, 2, 5
_OWN_BACKING = 0.8  # of disputed labels. If our model learns so many, they are a style of their own
_AT_ONCE = 2560  # digits in one task


@dataclass(frozen=True)
class Opinion:
    """The reference's view of each readable digit."""

    reading: np.ndarray
    """Which of the reference's classes it reads; −1 for a digit that it was trained on."""
    scores: np.ndarray
    """For the collection's classes, in units of its typical winning score."""
    counts: np.ndarray
    """Whether it is evidence on the digit's label."""
    alone: np.ndarray
    """Whether it is the only evidence, since the run's own model has learnt the wrong labels."""
    classes: np.ndarray
    summary: dict[str, Any]


def second_opinion(
    reference: Reference | None,
    digits: Digits,
    pictures: Pictures,
    framing: str,
    readable: Readable,
    classes: np.ndarray,
    predicted: np.ndarray,
    runner: Runner,
) -> Opinion | None:
    """Ask the reference, if it knows all the classes and agrees with most labels.

    `framing` names the recipe of the `pictures`, and `predicted` is the run's own reading.
    """
    if reference is None or reference.model.extractor.recipe is None:
        return None
    model, names = reference.model, list(map(label_text, reference.model.classes.tolist()))
    if not set(ours := list(map(label_text, classes.tolist()))) <= set(names):
        return None
    theirs = np.array([names.index(name) for name in ours])  # for each of our classes
    label, own = theirs[readable.codes], theirs[predicted]

    if framing != model.extractor.framing:
        pictures = Pictures.of(digits.images, model.extractor.framing, runner.jobs)
    parts = np.array_split(readable.rows, len(readable) // _AT_ONCE + 1)
    tasks = ((reference, pictures.frames_for(model.extractor.name, rows)) for rows in parts)
    outputs, seen = zip(*runner.map("Second opinion", _read, tasks, len(parts)), strict=True)
    scores, unseen = Outputs.join(outputs).scores, ~np.concatenate(seen)
    read = scores.argmax(axis=1)

    disputes = _disputes(label[unseen], read[unseen], own[unseen], len(names))
    unknown = [a for a, _, kind in disputes if kind == "unknown"]
    pairs = [(a, b) for a, b, kind in disputes if kind != "unknown"]
    # Swapped classes do not count against it. Mixed ones do, since another script looks like that.
    agrees = read == label
    for a, b, kind in disputes:
        agrees |= (label == a) & (read == b) & (kind == "swapped")
    if not unseen.any() or np.mean(agrees[unseen]) <= 0.5:
        return None

    alone = np.isin(label, pairs)
    counts = unseen & ~np.isin(label, unknown)
    p_misread = 1 - softmax(model.calibration.sharpness * scores, axis=1).max(axis=1)
    for split in (readable.is_test, ~readable.is_test):
        compared = counts & split & ~alone
        theirs_off, ours_off = (np.sum((one != label)[compared]) for one in (read, own))
        is_unsure = np.sum(p_misread[counts & split]) > _MOST_MISREAD * np.sum(counts & split)
        if is_unsure or theirs_off > _TIMES_OWN * ours_off + _FEW:
            counts &= ~split

    summary = {
        "name": reference.name,
        "digits": int(unseen.sum()),
        "agrees": int(np.sum((read == label) & unseen)),
        "counts": bool(counts.any()),
        "disputes": [
            {"label": model.classes[a].item(), "read_as": model.classes[b].item(), "kind": kind}
            for a, b, kind in disputes
        ],
    }
    # Without the classes that the collection lacks, the two best may both be low.
    scores = scores[:, theirs] / model.calibration.scale.margin
    scores -= np.sort(scores)[:, -2:].mean(axis=1, keepdims=True)
    return Opinion(np.where(unseen, read, -1), scores, counts, alone, model.classes, summary)


def _read(reference: Reference, frames: np.ndarray) -> tuple[Outputs, np.ndarray]:
    assert reference.model.extractor.recipe is not None
    X = reference.model.extractor.recipe.features(frames, 1)
    outputs = reference.model.hyperplanes.outputs(X)
    return outputs, reference.has_seen(X, outputs.predicted)


def _disputes(
    label: np.ndarray, read: np.ndarray, own: np.ndarray, k: int
) -> list[tuple[int, int, str]]:
    """Return each (a, b) for which the reference reads very many labelled a as b, and its kind.

    They are "swapped" if most of each is read as the other, and "mixed" if the run's own model
    cannot tell them apart either. If it can, the cause is "unknown": it may be a way of writing
    that the reference has not met.
    """
    confusion = count_readings(label, read, k)
    most = 2 * confusion > confusion.sum(axis=1, keepdims=True)
    # Half of the 4s, labelled 9, are only a third of the 9s. So look from both sides.
    found = {*find_mixed(confusion), *((a, b) for b, a in find_mixed(confusion.T))}
    own_mixed, disputes = find_mixed(count_readings(label, own, k)), []
    for a, b in sorted(found):
        if not confusion[b].any() and 3 * confusion[a, b] < confusion[a].sum():
            continue  # a few strays of a class that the collection lacks
        backed = np.mean(own[(label == a) & (read == b)] == a) > _OWN_BACKING
        if most[a, b] and most[b, a]:
            disputes.append((a, b, "swapped"))
        else:
            disputes.append((a, b, "unknown" if backed and (b, a) not in own_mixed else "mixed"))
    return disputes
