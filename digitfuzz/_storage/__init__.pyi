from ._files import (
    check_picture as check_picture,
    check_predictions as check_predictions,
    is_drawn as is_drawn,
    write_picture as write_picture,
)
from ._folder import spare_folder as spare_folder
from ._reference import (
    READY_READER as READY_READER,
    read_reference as read_reference,
    write_model as write_model,
)
from ._runs import (
    check_target as check_target,
    read_model as read_model,
    read_run as read_run,
    stored_decisions as stored_decisions,
    write_run as write_run,
)
