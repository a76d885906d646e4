"""The run folder: writing it safely, and reading every format version."""
