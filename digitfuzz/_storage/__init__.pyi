from ._archive import write_archive as write_archive
from ._files import (
    check_file as check_file,
    digest as digest,
    is_own as is_own,
    write_own as write_own,
    write_picture as write_picture,
)
from ._folder import (
    ARCHIVE as ARCHIVE,
    check_target as check_target,
    is_run as is_run,
    spare_folder as spare_folder,
)
from ._log import (
    append_decisions as append_decisions,
    log_lacking as log_lacking,
    read_log as read_log,
    read_undos as read_undos,
    stored_decisions as stored_decisions,
    withdraw_decisions as withdraw_decisions,
)
from ._models import (
    READY_READER as READY_READER,
    model_arrays as model_arrays,
    read_reference as read_reference,
)
from ._runs import (
    read_run as read_run,
    write_run as write_run,
)
