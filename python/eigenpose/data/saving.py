"""Writing a file without risk to the one that it replaces."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file's contents, so that it holds either all of the old or all of the new.

    The file keeps its owner and mode, and one that is read-only is refused. A pipe or a device is
    written through.
    """
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


def check_writable(path: Path) -> None:
    """Renaming over a file asks only its folder, so the file's own protection is checked here."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))


def _replace(target: Path, data: bytes) -> None:
    check_writable(target)
    partial = target.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                _inherit(partial, target.stat())
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    # The new name survives a power cut only once its folder is synced. Windows and some network
    # file systems cannot do that, and the file is in place by now.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _inherit(partial: Path, old: os.stat_result) -> None:
    new = partial.stat()
    if sys.platform != "win32" and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(partial, old.st_uid, old.st_gid)
        except PermissionError:
            raise PermissionError(
                errno.EPERM, "replacing the file would change its owner; save under another name"
            ) from None
    partial.chmod(stat.S_IMODE(old.st_mode))
