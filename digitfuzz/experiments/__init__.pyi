from ._compare import compare_classifiers as compare_classifiers
from ._learning_curve import learning_curve as learning_curve
from ._search import WarmSearch as WarmSearch
from ._sweep import sweep as sweep
from ._wrong_labels import plant_wrong_labels as plant_wrong_labels
