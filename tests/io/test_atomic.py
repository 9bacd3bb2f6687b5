import errno
import os
import stat
from contextlib import contextmanager

import numpy as np
import pytest

from latticescope.io import (
    CLOUD_WRITE_SUFFIXES,
    IMAGE_WRITE_SUFFIXES,
    check_writable,
    replacing,
    write_cloud,
    write_image,
    write_labels,
)
from latticescope.points.cloud import Cloud

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "résultat 1.txt"
    path.write_text("old")
    return path


def test_the_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / ("long" * 60 + ".txt")
    with replacing(str(path)) as temporary:
        temporary.write_text("new")
        assert (temporary.parent, temporary.suffix, path.exists()) == (tmp_path, ".txt", False)
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_a_file_takes_overwrite(old):
    with pytest.raises(FileExistsError, match=r"résultat 1\.txt already exists.*--overwrite"), replacing(old):
        pytest.fail("the block ran")
    with replacing(old, overwrite=True) as temporary:
        temporary.write_text("new")
    assert old.read_text() == "new"


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    path = tmp_path / "out.txt"
    with pytest.raises(FileExistsError), replacing(path):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), ValueError("bad"), OSError(errno.ENOSPC, "Disk full")])
def test_a_failure_leaves_the_old_file_and_nothing_else(old, failure):
    with pytest.raises(type(failure)), replacing(old, overwrite=True) as temporary:
        temporary.write_text("half")
        raise failure
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_full_disk_is_reported_under_the_targets_name(old):
    with pytest.raises(OSError, match=r"résultat 1\.txt: Disk full"), replacing(old, overwrite=True):
        raise OSError(errno.ENOSPC, "Disk full")


def test_places_that_cannot_take_a_file_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no folder .*missing"):
        check_writable(tmp_path / "missing" / "out.png")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        check_writable(tmp_path, overwrite=True)


@posix_only
def test_permissions_are_ordinary_or_the_old_files(old):
    new = old.with_name("new.txt")
    ordinary = old.stat().st_mode
    old.chmod(0o640)
    for path in (old, new):
        with replacing(path, overwrite=True) as temporary:
            temporary.write_text("new")
    assert new.stat().st_mode == ordinary
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@posix_only
def test_a_link_is_followed(old):
    link = old.with_name("link.txt")
    link.symlink_to(old)
    with replacing(link, overwrite=True) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert old.read_text() == "new"


@posix_only
def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="not an ordinary file"):
        check_writable(tmp_path / "pipe", overwrite=True)


@contextmanager
def room_for(size_bytes):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("suffix", sorted({*IMAGE_WRITE_SUFFIXES, *CLOUD_WRITE_SUFFIXES} - {".heif", ".jpeg", ".tiff"}))
@pytest.mark.parametrize("missing_bytes", [1, 15_000])
def test_every_writer_notices_running_out_of_room(tmp_path, rng, suffix, missing_bytes):
    path = tmp_path / f"out{suffix}"
    write, content = write_image, rng.integers(0, 256, (101, 103, 3), np.uint8)
    if suffix == ".npy":
        write = write_labels
    elif suffix in CLOUD_WRITE_SUFFIXES:
        write, content = write_cloud, Cloud(rng.random((3000, 3)))
    write(path, content)
    whole = path.read_bytes()
    with pytest.raises(OSError, match=r"^Cannot write .*out\."), room_for(len(whole) - missing_bytes):
        write(path, content, overwrite=True)
    assert path.read_bytes() == whole
    assert list(tmp_path.iterdir()) == [path]
