from ._cells import Cell as Cell
from ._cut import CutSheet as CutSheet, cut as cut, cut_each as cut_each
from ._folder import (
    LIST as LIST,
    OVERVIEW as OVERVIEW,
    new_folder as new_folder,
    write_list as write_list,
    write_pictures as write_pictures,
)
from ._labels import SKIP as SKIP
from ._sources import list_sources as list_sources
