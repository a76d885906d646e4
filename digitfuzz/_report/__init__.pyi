from ._contents import (
    belief_columns as belief_columns,
    case_rows as case_rows,
    listed_decisions as listed_decisions,
)
from ._explanations import explain_digits as explain_digits, explain_pair as explain_pair
from ._page import render_page as render_page, render_report as render_report
from ._pictures import sheet_of as sheet_of
