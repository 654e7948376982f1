import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from eigenpose.data.saving import write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes and owners")


def test_a_read_only_file_is_refused(tmp_path):
    (path := tmp_path / "kept").write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only.*kept"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@posix
def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(path := tmp_path / "queue")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(path.read_bytes)
        write_atomically(path, b"new")
    assert (received.result(), path.is_fifo()) == (b"new", True)


@posix
def test_owner_and_mode_are_kept_and_the_folder_is_synced(tmp_path, monkeypatch):
    (path := tmp_path / "kept").write_bytes(b"old")
    path.chmod(0o640)
    if os.getuid() == 0:
        os.chown(path, 1234, 4321)
    before, synced = path.stat(), []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append(stat.S_ISDIR(os.fstat(fd).st_mode)))
    write_atomically(path, b"new")
    after = path.stat()
    assert (path.read_bytes(), synced) == (b"new", [False, True])
    for field in "st_uid", "st_gid", "st_mode":
        assert getattr(after, field) == getattr(before, field)
