"""Print the processor time of each figure that a run saves: python benchmark_drawing.py RUN."""

import io
import sys
import time

from digitfuzz import load_run, plotting


def main() -> None:
    """Time making each figure and saving it. The first also pays for importing matplotlib."""
    result = load_run(sys.argv[1])
    why = result.explain(*result.pairs[["first", "second"]].iloc[0])
    plots = [("plot_gallery", result), ("plot_review", result), ("plot_explanation", why)]
    for name, subject in 2 * plots:
        start = time.process_time()
        figure = getattr(plotting, name)(subject)
        made = time.process_time()
        figure.savefig(io.BytesIO())
        print(f"{name}: {made - start:.2f} s to make, {time.process_time() - made:.2f} s to save")


if __name__ == "__main__":
    main()
