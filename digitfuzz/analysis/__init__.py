"""Score, judge and tabulate. Start at `_investigate.py`.

The way in is `digitfuzz.analyze`, which adds storage and the pictures to what is found here.
"""

__all__: list[str] = []
