"""Reading the values of options."""

import ast
import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any


def share(text: str) -> float:
    """Read 5% or 0.05."""
    if match := re.fullmatch(r"(\d*\.?\d+(?:e-\d+)?) ?(%?)", text):
        value = float(match[1]) / (100 if match[2] else 1)
        if value < 1 or (value == 1 and match[2]):  # a bare 1 could mean 1% or all
            return value
    raise ArgumentTypeError(f"'{text}' is not a share; write it like 5% or 0.05")


def shape(text: str) -> tuple[int, int]:
    """Read 28x28."""
    if match := re.fullmatch(r"(\d+)[xX×,](\d+)", text):
        return int(match[1]), int(match[2])
    raise ArgumentTypeError(f"'{text}' is not a shape; write it like 28x28")


def setting(text: str) -> tuple[str, Any]:
    """Read NAME=VALUE, where the value is a Python literal or else a word."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals and value):
        raise ArgumentTypeError(f"'{text}' is not a setting; write it like vagueness=0.3")
    try:
        return name, ast.literal_eval(value.capitalize() if value.lower() == "none" else value)
    except (ValueError, SyntaxError):
        return name, value


def labels(text: str) -> list[str]:
    """Read 0,1,2."""
    return [label.strip() for label in text.split(",")]


def table(text: str) -> Path:
    """Read the name of a CSV file to write."""
    if Path(text).suffix.lower() not in (".csv", ".txt", ""):
        raise ArgumentTypeError(f"'{text}' would hold CSV, so end its name in .csv")
    return Path(text)


def picture(text: str) -> Path:
    """Read the name of a picture to write."""
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ArgumentTypeError(f"'{text}' must end in .png, .svg or .pdf")
    return Path(text)
