"""A module for each format. `_sources` chooses among them for files, and `_memory` for objects."""
