"""From readings, typed values and answers to chances and verdicts.

A reading differs from its value either because the reader erred or because the typist did. The
reader errs less the surer it is, whereas the typist is taken to slip at one rate everywhere. So
the two can be fitted together, from which readings agree. An answer shows each of them alone.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from ._values import BLANK, digits_of, parse, slip

# What can be amiss with a field, besides its being blank.
NOT_A_NUMBER, NOT_ALIGNED, UNEXPLAINED = "not a number", "not aligned", "unexplained ink"
UNFAMILIAR = "unfamiliar writing"
DOUBT = 0.1  # the chance of a wrong number above which a field is not clear
_UNEXPLAINED = 0.12  # the least such chance with unexplained ink, of which values say little
_ONE_SLIP = 1e-2  # that a wrong value is just what was misread: a number has some 100 slips
_NATS = 8.0  # of evidence in a unit of margin, which puts fields on the scale of digits' margins
# A calibration has the slope and offset that correct the reader's log-odds, what unexplained ink
# adds to them, and the log-odds of a wrong value. These hold until values or answers say more.
_PRIOR, _PRIOR_SPREAD = np.array([1, 0, -0.7, -4]), np.array([0.3, 1, 1, 1.5])
_STRANGE = np.array([0, -3, 0, 0])  # added for writing that is unlike the reader's own
_MOST_DISPUTED = 1 / 3  # of the values; a reader that disputes more is often sure and wrong
_HALF_TRUSTED = 20  # answers on values that were read as typed, at which those have half the say


def calibrate(
    readings: pd.DataFrame, given: np.ndarray, answers: np.ndarray, is_strange: bool
) -> np.ndarray:
    """Fit a calibration to fields that their reader did not learn from."""
    answered, typed = _has_digits(answers), _has_digits(given)
    agrees, is_right = _same(readings.reading, given), _same(readings.reading, answers)
    is_slip = ~_same(given, answers)
    prior = _PRIOR + _STRANGE * is_strange

    def loss(fit: np.ndarray) -> float:
        right = _right(readings, fit)
        both = log_expit(right) + log_expit(-fit[3])
        likelihood = (
            np.where(agrees, both, np.log(1e-12 - np.expm1(both)))[typed & (answers == "")].sum()
            + log_expit(np.where(is_right, right, -right))[answered].sum()
            + log_expit(np.where(is_slip, fit[3], -fit[3]))[answered & typed].sum()
        )
        return np.sum(((fit - prior) / _PRIOR_SPREAD) ** 2) / 2 - likelihood

    return minimize(loss, prior, bounds=[(0.1, None), (None, None), (None, 0), (None, 0)]).x


def weigh(
    readings: pd.DataFrame,
    given: np.ndarray,
    answers: np.ndarray,
    calibration: np.ndarray,
) -> pd.DataFrame:
    """Return each field's best value, its chances and its margin."""
    right, agrees = _right(readings, calibration), _same(readings.reading, given)
    is_number = np.array([parse(value) is not None for value in given], bool)
    is_answered, is_blank = answers != "", readings.reading == BLANK
    mistyped = np.array([one.chance for one in map(slip, given, readings.reading)])

    # The evidence for a value: its chance if it was typed rightly, over its chance if not.
    others = log_expit(-_log_odds(readings))
    share = calibration[0] * np.minimum(readings.log_typed.clip(-100).fillna(0) - others, 0)
    evidence = np.where(agrees, right - np.log(_ONE_SLIP), share - right - np.log(mistyped))
    p_wrong = expit(calibration[3] - evidence)
    if np.sum(~agrees & is_number) > _MOST_DISPUTED * is_number.sum():
        p_wrong /= 2  # which keeps their order, and accuses none
    # A typist who misreads the same hard digits as the reader is seen only in answers.
    checked = agrees & _has_digits(answers)
    shared = np.sum(checked & ~_same(given, answers)) / (checked.sum() + _HALF_TRUSTED)
    p_wrong = np.where(agrees, np.maximum(p_wrong, shared), p_wrong)
    p_wrong = np.where(is_number, p_wrong, expit(right) * ~is_blank)  # "n/a" for a plain number

    is_read = (given == "") | (is_number & ~agrees & ~is_blank & (p_wrong > 0.5))
    # A reading that is one slip from a wrong value is more likely right than it looks alone.
    p_read = np.where(
        given == "", expit(right), p_wrong * expit(right - np.log(_ONE_SLIP) * (mistyped > 1e-3))
    )
    p_best_wrong = np.where(is_read, 1 - p_read, p_wrong)
    p_best_wrong = np.maximum(p_best_wrong, _UNEXPLAINED * _is_unexplained(readings, given))
    return pd.DataFrame(
        {
            "best": np.select([is_answered, is_read], [answers, readings.reading], given),
            "p_best_wrong": p_best_wrong * ~is_answered,
            "p_wrong_label": np.where(given == "", np.nan, p_wrong) * ~is_answered,
            "p_misread": expit(-right),
            "margin": np.clip(np.where(given == "", right, evidence) / _NATS, -3, 3),
        }
    )


def judge(
    readings: pd.DataFrame,
    values: np.ndarray,
    reviewed: np.ndarray,
    chances: pd.DataFrame,
    is_strange: bool,
) -> pd.DataFrame:
    """Return a row for each field, given its value after any answer, and its `chances`."""
    is_typed, is_number = values != "", np.array([parse(value) is not None for value in values])
    differs = is_typed & ~_same(readings.reading, values)
    causes = {
        BLANK: readings.reading == BLANK,
        NOT_A_NUMBER: is_typed & ~is_number,
        NOT_ALIGNED: ~readings.aligned,
        UNEXPLAINED: _is_unexplained(readings, values),
        UNFAMILIAR: ~is_typed & is_strange,
    }
    cause = np.select(list(causes.values()), list(causes), "")
    verdicts = {
        "unreadable": np.isin(cause, [BLANK, NOT_A_NUMBER]),
        "clear": reviewed | (~differs & (cause == "") & (chances.p_best_wrong <= DOUBT)),
        "mislabelled": is_typed & (chances.best != values),
    }
    table = readings[["reading"]].assign(
        verdict=np.select(list(verdicts.values()), list(verdicts), "ambiguous")
    )
    # Flatter than the chance, so that the surest cases keep their order when rounded.
    p_wrong = chances.p_wrong_label.fillna(chances.p_best_wrong / 2).fillna(1)
    table["suspicion"] = expit(logit(p_wrong) / 4).round(6)
    facts = table.assign(value=values, differs=differs, cause=cause, reviewed=reviewed)
    table["reason"] = list(map(_reason, facts.itertuples()))
    table = table.join(chances.round(6))
    doubtful = readings.doubtful.astype("Int64")
    table["doubtful"] = doubtful.where((table.verdict != "clear") & (doubtful > 0))
    table["cause"] = pd.Series(cause, dtype=str).where(cause != "")
    return table


def _log_odds(readings: pd.DataFrame) -> np.ndarray:
    log_chance = readings.log_chance.to_numpy().clip(-100, -1e-9)
    return log_chance - np.log(-np.expm1(log_chance))


def _right(readings: pd.DataFrame, calibration: np.ndarray) -> np.ndarray:
    """Return the log-odds that each reading is right."""
    slope, offset, unexplained, _ = calibration
    return slope * _log_odds(readings) + offset + unexplained * readings.unexplained.to_numpy()


def _is_unexplained(readings: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """A mere suspicion of more ink counts for nothing once a typist has looked."""
    return np.where(values == "", readings.unexplained, readings.plainly)


def _has_digits(values: np.ndarray) -> np.ndarray:
    return np.array([bool(digits_of(value)) for value in values], bool)


def _same(ours: Any, theirs: Any) -> np.ndarray:
    return np.array([parse(a) == parse(b) for a, b in zip(ours, theirs, strict=True)], bool)


def _reason(field: Any) -> str:
    if field.cause == BLANK:
        return "a value is typed, but no digit is seen" if field.differs else "blank"
    if field.cause == NOT_A_NUMBER:
        return f"the value is not a number, so it is not learnt from; read as {field.reading}"
    if field.reviewed:
        return "confirmed in review"
    if field.verdict == "clear":
        return f"clearly {field.reading}"
    text = f"read as {field.reading}"
    if field.differs:
        words = slip(field.value, field.reading).words
        text += f": {words}" * bool(words)
        return text + ", though the reader may be what is wrong" * (field.verdict != "mislabelled")
    return text + {
        UNEXPLAINED: ", but that does not account for all the ink",
        UNFAMILIAR: ", but this writing is unlike what the reader knows",
    }.get(field.cause, ", but not surely")
