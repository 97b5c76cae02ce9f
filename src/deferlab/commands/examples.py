"""`deferlab examples`: the made-up files that the manual uses."""

from pathlib import Path

from deferlab.commands.console import check_outputs
from deferlab.data.examples import example_files
from deferlab.errors import InputError, listing
from deferlab.storage import write_bytes


def examples(folder: Path) -> None:
    """Write the files that `folder` lacks. Refuse if one would replace another file."""
    # `absent/..` hides what is in it until `absent` is made.
    destination = folder.resolve()
    files = {destination / name: content for name, content in example_files().items()}
    check_outputs(files)
    present = [path for path in files if path.exists() or path.is_symlink()]
    others = [path.name for path in present if not _holds(path, files[path])]
    if others:
        raise InputError(
            f"{folder} already has {listing(others)}, with other content than the "
            "examples, so nothing was written: name another folder"
        )
    for path, content in files.items():
        if path not in present:
            write_bytes(content, path)
    print(f"The {len(files)} example files are in {folder}. All patients are made up.")


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
