"""Writing a file all or not at all."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_MOST_LINKS = 40  # as in Linux


@contextmanager
def atomic_file(path: FilePath) -> Iterator[BinaryIO]:
    """A binary stream whose content replaces `path` only if the block ends without an error.

    It is written as a hidden draft beside the file, or beside the file that a link leads to.
    A device, a pipe or an open stream such as /dev/stdout cannot be replaced, and is written to.
    """
    check_path(path)
    descriptor, target = _descriptor(Path(path)), Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if descriptor is not None:  # opening it anew would empty the file behind `>>`
            with os.fdopen(os.dup(descriptor), "wb") as stream:
                yield stream
        elif Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as stream:
                yield stream
        else:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        if error.filename == str(draft) or (error.errno in _NO_ROOM and error.filename is None):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def suffix_of(path: FilePath | None) -> str:
    """The suffix as formats are named, such as `svg`. No path has none."""
    suffix = Path(path or "").suffix.lower().removeprefix(".")
    return "html" if suffix == "htm" else suffix


def check_path(path: FilePath) -> None:
    """Raise now what writing to `path` would raise when the work is done."""
    try:
        mode = Path(path).stat().st_mode  # raises on a loop of links
    except FileNotFoundError:
        mode = None
    if mode is not None and stat.S_ISDIR(mode):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if mode is not None and (not stat.S_ISREG(mode) or _descriptor(Path(path)) is not None):
        return
    if mode is not None and not (mode & _ANY_WRITER and os.access(path, os.W_OK)):
        raise OSError(errno.EACCES, "the file is read-only", os.fspath(path))
    folder = Path(path).resolve().parent
    if not folder.is_dir():
        raise OSError(errno.ENOENT, "no such folder", os.fspath(path))
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, "its folder is read-only", os.fspath(path))


def _descriptor(path: Path) -> int | None:
    """The number of this process's own open file, if the path or a link on its way names one."""
    open_files = Path("/dev/fd").resolve()
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and path.parent.resolve() == open_files and path.exists():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
