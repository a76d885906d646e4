"""Excel's workbooks, with each cell as the sheet shows it."""

import datetime
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

from .._checks import InputError
from ._files import check_archive, need

# The parts of a number format: quoted text, a code in brackets, an escape or padding, or a sign.
_PART = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*]?.')
_DIGITS = ("0", "#", "?")
_EXCEL = Context(prec=400, rounding=ROUND_HALF_UP)  # room for any float


def is_workbook(path: Path) -> bool:
    """Whether a file is one, by its name."""
    return path.suffix.lower() in (".xlsx", ".xlsm")


def workbook_rows(path: Path, exact: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield the place and the cells of each row of the one sheet that is in use."""
    openpyxl = need("openpyxl", "excel")
    check_archive(path)
    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            used = [sheet for sheet in shown if any(map(any, _rows(sheet, exact)))]
            if len(used) > 1:
                names = ", ".join(sheet.title for sheet in used)
                raise InputError(f"it has several sheets ({names}); save the right one as CSV")
            for sheet in used:
                yield from ((f"line {n}", cells) for n, cells in enumerate(_rows(sheet, exact), 1))
        except (KeyError, SyntaxError, OSError) as error:  # a missing part, or broken XML
            raise InputError(f"not a workbook, or damaged ({error})") from None


def _rows(sheet: Any, exact: bool) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record too small a size
    return ([_text(cell, exact) for cell in row] for row in sheet.iter_rows())


def _text(cell: Any, exact: bool) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"  # Excel keeps 15 digits
    shown = _formatted(Decimal(plain), cell.number_format) or plain
    return shown if not exact or shown.lstrip("0") == plain else plain


def _formatted(number: Decimal, code: str) -> str | None:
    """Apply a number format; None for General, fractions, exponents and conditions.

    openpyxl gives only the format, and no library that applies one is still kept up.
    """
    sections: list[list[str]] = [[]]
    for part in _PART.findall(code) if code != "General" else ():
        sections.append([]) if part == ";" else sections[-1].append(part)
    is_apart = number < 0 and len(sections) > 1  # then the format has its own sign
    parts = sections[is_apart]
    if not set(parts) & set(_DIGITS) or set(parts) & set("Ee/") or re.search(r"\[[<>=]", code):
        return None
    point = parts.index(".") if "." in parts else len(parts)
    whole, decimals = ([p for p in some if p in _DIGITS] for some in (parts[:point], parts[point:]))
    size = abs(number) * 100 ** parts.count("%")
    size = size.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXCEL)
    before, _, after = f"{size:f}".partition(".")
    before = before.lstrip("0").zfill(whole.count("0"))
    if "," in parts and before:
        before = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", before)
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    # Digits fill their places outwards from the point, and the first place takes all that is left.
    places = [i for i, part in enumerate(parts) if part in _DIGITS]
    texts = ["" if part in _DIGITS else _literal(part) for part in parts]
    for place in reversed(places[1 : len(whole)]):
        before, texts[place] = before[:-1], before[-1:]
    for place, digit in zip(places[len(whole) :], after, strict=False):
        texts[place] = digit
    first = min(places[0], point)
    texts[first] = before + texts[first]
    return "-" * (number < 0 and size > 0 and not is_apart) + "".join(texts)


def _literal(part: str) -> str:
    if part.startswith("[$"):  # a currency, as in [$€-407]
        return part[2:-1].partition("-")[0]
    return "" if part[0] in "[_*," else part.strip('"').removeprefix("\\")
