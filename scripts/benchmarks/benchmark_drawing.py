"""Print the processor time of a run's pictures, imports included: benchmark_drawing.py RUN."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from digitfuzz import load_run, plotting


def main() -> None:
    """Time them as a run paints them, and then as matplotlib figures."""
    result = load_run(sys.argv[1])
    why = result.explain(*result.pairs[["first", "second"]].iloc[0])
    with TemporaryDirectory() as folder:
        start = time.process_time()
        plotting.save_pictures(result, Path(folder))
        painted = time.process_time()
        figures = [plotting.plot_gallery(result), plotting.plot_review(result)]
        for figure in [*figures, plotting.plot_explanation(why)]:
            figure.savefig(Path(folder, "figure.png"), pil_kwargs={"compress_level": 1})
        print(f"Pillow: {painted - start:.2f} s; matplotlib: {time.process_time() - painted:.2f} s")


if __name__ == "__main__":
    main()
