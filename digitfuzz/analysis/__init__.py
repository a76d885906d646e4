"""Cross-fitting, the band, verdicts and pairs; storing a run.

The way in is `digitfuzz.analyze`, which adds the pictures to what is found here.
"""

__all__: list[str] = []
