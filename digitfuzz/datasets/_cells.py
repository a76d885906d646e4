"""Lines of delimited text as cells."""

import csv
from collections.abc import Iterator, Sequence


def read_cells(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the cells of each line that has any, without trailing empty ones."""
    used = [
        (n, line)
        for n, line in enumerate(lines, 1)
        if line.strip(' \t,;"') and not line.lower().startswith("sep=")
    ]
    # The delimiter is on nearly every line. Commas come last: they may be decimal marks.
    sample = [line for _, line in used[:20]]
    delimiter = next(
        (mark for mark in "\t;," if 2 * sum(mark in line for line in sample) > len(sample)), " "
    )
    for number, line in used:
        try:
            cells = next(
                csv.reader(
                    [line.strip() if delimiter == " " else line],
                    delimiter=delimiter,
                    skipinitialspace=True,
                )
            )
        except csv.Error as error:
            raise ValueError(f"line {number}: {error}") from None
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells
