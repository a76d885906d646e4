from ._analyze import analyze as analyze
from ._export import export as export
from ._predict import predict as predict
from ._review import Review as Review
from ._runs import compare as compare, load_run as load_run
from ._sheets import cut as cut
from .analysis import Analysis as Analysis
from .datasets import Digits as Digits, load as load, load_sample as load_sample
from .membership import SphereMembership as SphereMembership
from .svm import FuzzyHyperplaneSVC as FuzzyHyperplaneSVC

__version__: str
