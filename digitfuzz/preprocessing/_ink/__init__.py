"""From a picture to the ink of its digit. `_find.py` shows the steps."""
