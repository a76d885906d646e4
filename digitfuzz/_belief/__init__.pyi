from ._belief import (
    IN_DOUBT as IN_DOUBT,
    Belief as Belief,
    believe as believe,
    labels_without as labels_without,
)
from ._count import Count as Count
from ._evidence import Evidence as Evidence
from ._stopping import Step as Step, next_step as next_step
