"""The page: as one file that works offline, and in parts for the server of a review."""

from ._contents import belief_columns, case_rows, listed_decisions
from ._explanations import explain_digits, explain_pair
from ._page import render_page, render_report
from ._pictures import sheet_of

__all__ = [
    "belief_columns",
    "case_rows",
    "explain_digits",
    "explain_pair",
    "listed_decisions",
    "render_page",
    "render_report",
    "sheet_of",
]
