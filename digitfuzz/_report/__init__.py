"""The report: one page that works offline."""

from ._page import render_report

__all__ = ["render_report"]
