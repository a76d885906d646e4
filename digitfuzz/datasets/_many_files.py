"""Reading many picture files side by side."""

from itertools import chain

from joblib import Parallel, cpu_count, delayed

from ._pictures import Page, read_pages

_FILES_A_PROCESS = 10_000  # take a few times as long to read as a process takes to start
_MOST_PROCESSES = 4  # more would only wait for this one to take in their results
_BATCH = 1000  # files


def read_files(paths: list[str]) -> list[list[Page]]:
    """Return the pages of each file.

    Pillow holds the interpreter for most of a small file's time, so very many go to processes.
    """
    processes = min(len(paths) // _FILES_A_PROCESS, _MOST_PROCESSES)
    if processes < 2 or cpu_count() < 2:
        return _read_batch(paths)
    batches = (paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH))
    # The backend is named, since a Dask cluster's workers may not see these files.
    parallel = Parallel(min(processes, cpu_count()), backend="loky")
    files = chain.from_iterable(parallel(map(delayed(_read_batch), batches)))
    # What failed is tried here too: this process may have been given further Pillow plugins.
    return [read_pages(pages[0].path) if pages[0].problem else pages for pages in files]


def _read_batch(paths: list[str]) -> list[list[Page]]:
    return list(map(read_pages, paths))


def checked(pages: list[Page]) -> list[Page]:
    """Find which large pictures are damaged. Threads would only slow the small ones."""
    large = [page for page in pages if page.pixels is None]
    done = Parallel(-1, require="sharedmem")(delayed(Page.checked)(page) for page in large)
    found = dict(zip(large, done, strict=True))
    return [found.get(page, page) for page in pages]
