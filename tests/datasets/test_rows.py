import io
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, strategies as st

from digitfuzz.datasets import IdIndex
from digitfuzz.datasets._tables import read_lines, read_rows, to_csv, unescape


def cells(path):
    return [row.cells for row in read_rows(path)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("rows") / "t.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "form", ["{}", "{},2", "id,label\r\ncaf{}.png,2\r\n", "a,2\n" * 3000 + "{}"]
)
def test_one_accented_letter_is_read_rightly(path, encoding, form):
    for letter in "éüßñøÅÃÿœ€’×":
        path.write_bytes(form.format(letter).encode(encoding))
        assert "".join(read_lines(path)) == form.format(letter)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=12))
def test_any_utf8_is_read_as_utf8(path, text):
    path.write_bytes(text.encode())
    assert "".join(read_lines(path)) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,2,"one\ntwo"\nb,7', [["a", "2", "one\ntwo"], ["b", "7"]]),
        ("a,2,odd; very\nb,7,x; y", [["a", "2", "odd; very"], ["b", "7", "x; y"]]),
        ("a;2;odd, very\nb;7;x, y", [["a", "2", "odd, very"], ["b", "7", "x, y"]]),
        ('a,"x;y;z"\nb,"x;y;z"', [["a", "x;y;z"], ["b", "x;y;z"]]),
        ("0,5;0,25\r1,5;2,5\r", [["0,5", "0,25"], ["1,5", "2,5"]]),
        ("  1  2\n\n3 4 \n", [["1", "2"], ["3", "4"]]),
        ('a,5" high\nb,"7" ', [["a", '5" high'], ["b", "7"]]),
    ],
)
def test_cells(path, text, expected):
    path.write_bytes(text.encode())
    assert cells(path) == expected


def test_places_count_the_lines_within_cells(path):
    path.write_text('a,"1\n2"\n\nb,"open\nc,"x"\n')
    rows = read_rows(path)
    assert next(rows).place == "line 1"
    with pytest.raises(ValueError, match="line 4: a quotation mark"):
        next(rows)


def test_workbooks(tmp_path, monkeypatch):
    table = pd.DataFrame({"id": ["é", "b"], "label": [2, None]})
    table.to_excel(path := tmp_path / "t.xlsx", index=False, startrow=2)
    assert cells(path) == [["id", "label"], ["é", "2"], ["b"]]
    with pd.ExcelWriter(path, mode="a") as book:
        table.to_excel(book, sheet_name="More")
    with pytest.raises(ValueError, match="several sheets"):
        cells(path)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match=r"needs openpyxl.*\[excel\]"):
        cells(path)


SHOWN = [
    (2134, "00000", "02134"),
    (12.5, "0.00", "12.50"),
    (2.675, "0.00", "2.68"),
    (-0.001, "0.0", "0.0"),
    (0.5, "#.##", ".5"),
    (-1234567.5, "#,##0.00", "-1,234,567.50"),
    (-5, "0.0_);[Red]\\(0.0\\)", "(5.0)"),
    (5551234, "000\\-0000", "555-1234"),
    (7, '"INV;"000', "INV;007"),
    (3, "0.00\\ [$€-407]", "3.00 €"),
    (0.125, "0.0%", "12.5%"),
    (0.1 + 0.2, "General", "0.3"),
    (12, "@", "12"),
    (1500, "0.0E+00", "1500"),
    ("02", "0.00", "02"),
]


def test_a_workbooks_numbers_are_read_as_it_shows_them(tmp_path):
    book = openpyxl.Workbook()
    for column, (value, code, _) in enumerate(SHOWN, 1):
        book.active.cell(1, column, value).number_format = code
    book.save(path := tmp_path / "t.xlsx")
    assert cells(path) == [[shown for *_, shown in SHOWN]]
    assert next(read_rows(path, exact=True)).cells[:3] == ["02134", "12.5", "2.675"]


def test_tables_are_written_as_pandas_writes_them():
    table = pd.DataFrame({"a,b": ['say "x"', None, "é"], "n": pd.array([1, None, 3], "Int64")})
    table = table.assign(p=pd.Series([0.1, None, 1e-7], dtype="float32"), q=1 / 3, is_so=True)
    for some in (table, table[["n"]], table[:0]):
        assert to_csv(some) == some.to_csv(index=False, lineterminator="\n")


def test_a_plain_number_is_no_formula():
    plain, other = ["-86.7", "+3", "-1.234,50", "-.5", "-1e-3"], ["-", "-1+1", "-A1", "=1", "-1-"]
    written = to_csv(pd.DataFrame({"value": plain + other}))
    found = pd.read_csv(io.StringIO(written), dtype=str).value.tolist()
    assert found == plain + [f"'{text}" for text in other]
    assert list(map(unescape, found)) == plain + other


@given(st.lists(st.text("a'=-\r\n\t\",; é\\", max_size=5), min_size=1, max_size=6, unique=True))
@example(["=a", "'=a", " a", "a", "a\rb", "a\r\nb", "a\nb"])
def test_ids_round_trip(path, stems):
    ids = [f"{stem}.png" for stem in stems]
    path.write_bytes(to_csv(pd.DataFrame({"id": ids, "n": -1})).encode())
    rows = cells(path)[1:]
    assert [(IdIndex(ids).find(id), n) for id, n in rows] == [(id, "-1") for id in ids]
    assert not any(id.startswith(("=", "-")) for id, _ in rows)


def test_ids_as_people_type_them():
    ids = ["2/cafe\u0301.png", "2/caf\\xe9.png", "a/b.png", "a\\b.png"]
    assert IdIndex(ids).find("2\\caf\u00e9.png") == ids[0]
    assert IdIndex(ids).find("2/caf\udce9.png") == ids[1]
    assert [IdIndex(ids).find(id) for id in ("a\\b.png", "./a/b.png", "c.png")] == [
        ids[3],
        None,
        None,
    ]
