import errno
import os
import subprocess
import sys
from functools import partial
from itertools import count

import pytest
from helpers import ROOT
from kills import forks, killed_at
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from digitfuzz._output import write_file
from digitfuzz._storage import write_own, write_picture

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")


def in_child(code, **options):
    start = "import os, pathlib; from digitfuzz._output import write_file; "
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, "-c", start + code], env=environment, **options)


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_file(path := tmp_path / "made/out.csv", b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*out\.csv"):
        write_file(path, b"later")
    assert path.read_bytes() == b"earlier" and list(path.parent.iterdir()) == [path]


@posix
def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o640)
    link.symlink_to(real)
    write_file(link, b"later")
    assert link.is_symlink() and real.read_bytes() == b"later"
    assert real.stat().st_mode & 0o777 == 0o640


@posix
def test_standard_output_is_written_to_and_not_replaced(tmp_path):
    (log := tmp_path / "log").write_bytes(b"earlier ")
    with log.open("ab") as output:
        in_child("write_file(pathlib.Path('/dev/stdout'), b'later')", stdout=output, check=True)
    assert log.read_bytes() == b"earlier later"


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_picture_is_replaced_until_it_is_edited(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    for side in (1, 2):
        with rc_context({"savefig.dpi": "figure"}):  # the experiments' scripts set another
            write_picture(path, Figure((side, side), 10))
    if suffix == "png":
        with Image.open(path) as image:
            assert image.size == (20, 20)
            image.putpixel((3, 3), (255, 0, 0, 255))
            image.save(path)
    else:
        path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(ValueError, match="would be overwritten"):
        write_picture(path, Figure())


@pytest.mark.parametrize("edited", [b"id,predicted\na,7\n", b"id,predicted\r\na,2\r\n"])
def test_predictions_are_replaced_until_they_are_edited(tmp_path, edited):
    write_own(path := tmp_path / "made/out.csv", b"id,predicted\na,1\n")
    write_own(path, b"id,predicted\na,2\n")
    path.write_bytes(edited)
    with pytest.raises(ValueError, match="give another name"):
        write_own(path, b"later")
    assert path.read_bytes() == edited


def test_a_users_file_or_folder_is_not_replaced(tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"mine")
    for target in (path, tmp_path):
        with pytest.raises(ValueError, match="--out"):
            write_own(target, b"ours")
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"mine"


@forks
def test_after_a_kill_at_any_step_the_file_is_whole_and_still_ours(tmp_path):
    write_own(path := tmp_path / "out.csv", b"earlier")
    for point in count():
        died = killed_at(point, partial(write_own, path, b"later %d" % point))
        assert path.read_bytes() in (b"earlier", b"later %d" % point)
        write_own(path, b"earlier")
        if not died:
            break
    assert point > 3 and len(list(tmp_path.iterdir())) == 2
