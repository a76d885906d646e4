import errno
import os
import subprocess
import sys

import pytest
from helpers import ROOT
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from digitfuzz._output import write_file
from digitfuzz._storage._files import check_picture, check_predictions, write_picture

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")
TABLE = (
    "id,predicted,rival,decision,verdict,p_misread,cause\n"
    '"a,\nb.png",2,7,1e-06,ambiguous,0.4,several digits\n'
    "c.png,,,,unreadable,,blank\n"
    "d.png,1,7,1.0,clear,0.001,\n"
)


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


def test_a_kill_leaves_the_earlier_file_and_the_next_write_tidies_up(tmp_path):
    write_file(path := tmp_path / "out.csv", b"earlier")
    code = "os.fsync = lambda _: os._exit(9); write_file(pathlib.Path('out.csv'), b'later')"
    assert in_child(code, cwd=tmp_path).returncode == 9 and path.read_bytes() == b"earlier"
    write_file(path, b"latest")
    assert path.read_bytes() == b"latest" and list(tmp_path.iterdir()) == [path]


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
            metadata = PngImagePlugin.PngInfo()
            metadata.add_text("Creator", image.text["Creator"])
            image.putpixel((3, 3), (255, 0, 0, 255))
            image.save(path, pnginfo=metadata)
    else:
        path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(ValueError, match="would be overwritten"):
        write_picture(path, Figure())


def test_a_picture_of_version_1_is_replaced_and_a_users_is_not(tmp_path):
    Figure((1, 1), 10).savefig(
        path := tmp_path / "a.png", metadata={"Creator": "digitfuzz-command"}
    )
    check_picture(path)
    Figure((1, 1), 10).savefig(path)
    with pytest.raises(ValueError, match="would be overwritten"):
        check_picture(path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cause\n", "cause,note\n"),
        ("blank\n", "blank,ask Ann\n"),
        ("0.001,\n", "0.001,smudged\n"),
        ("0.001,\n", "0.001,\nchecked on Monday\n"),
        ("clear", "fine"),
        ("d.png,1", "d.png,7"),
        ("0.4", "sure"),
        ("\n", "\r\n"),
        ("id,", "name,"),
    ],
)
def test_predictions_are_replaced_until_they_are_edited(tmp_path, old, new):
    path, causes = tmp_path / "out.csv", ["blank", "several digits"]
    check_predictions(ROOT / "tests/analysis/stored/format-1-predictions.csv")
    path.write_bytes(TABLE.encode())
    check_predictions(path, causes)
    path.write_bytes(TABLE.replace(old, new).encode())
    with pytest.raises(ValueError, match="give another name"):
        check_predictions(path, causes)
