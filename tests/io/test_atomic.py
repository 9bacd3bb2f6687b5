import errno
import os
import stat

import pytest

from latticescope.io import check_writable, replacing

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


@pytest.mark.parametrize(
    "failure", [KeyboardInterrupt(), ValueError("bad"), OSError(errno.ENOSPC, "Disk full")]
)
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
