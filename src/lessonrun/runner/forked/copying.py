"""Copy the files that an opening has left, so that code cannot tell the copy from them."""

import os
import shutil
from pathlib import Path


def copy_tree(source: Path, target: Path) -> None:
    """Copy a folder with its times, modes and links, and without what is mounted inside it."""
    device, copies = source.stat().st_dev, dict[int, str]()

    def mounted(folder: str, names: list[str]) -> list[str]:
        is_root = source == Path("/")  # Elsewhere, an overlay's files may each name another device.
        return [one for one in names if is_root and Path(folder, one).lstat().st_dev != device]

    def copy(file: str, to: str) -> None:
        first = copies.setdefault(Path(file).stat().st_ino, to)
        shutil.copy2(file, to) if first == to else os.link(first, to)

    shutil.copytree(source, target, True, mounted, copy, dirs_exist_ok=True)
