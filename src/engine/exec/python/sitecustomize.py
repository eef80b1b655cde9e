"""Has Python import the project from the tree under test, wherever else it is installed.

An editable install points at the checkout that it was made in, and `pip install .` leaves a copy
of the code as it was then. This runs at the start of every Python, so it imports very little.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "trees"), "rb") as listing:
    WORKTREE, *CHECKOUTS = os.fsdecode(listing.read()).split("\0")
PACKAGE_FOLDERS = ("site-packages", "dist-packages")
REAL_FOLDERS: dict[str, str] = {}


def is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def is_ignored(path: str) -> bool:
    import subprocess

    command = ["git", "check-ignore", "--quiet", "--", path + os.sep]
    return subprocess.call(command, cwd=WORKTREE, stderr=subprocess.DEVNULL) == 0


def real(path: str) -> str:
    """As `os.path.realpath`. Every import comes here, so each folder is resolved only once."""
    folder, name = os.path.split(path)
    if not os.path.isabs(path) or name in ("", ".", "..") or os.path.islink(path):
        return os.path.realpath(path)
    if folder not in REAL_FOLDERS:
        REAL_FOLDERS[folder] = os.path.realpath(folder)
    return os.path.join(REAL_FOLDERS[folder], name)


def twin(path: str) -> str | None:
    """The place in the worktree of a path in one of the user's checkouts."""
    path = real(path)
    holders = [checkout for checkout in CHECKOUTS if is_below(path, checkout)]
    if not holders or is_below(path, WORKTREE):
        return None
    checkout = max(holders, key=len)
    # Python itself may be installed inside the checkout.
    if is_below(path, sys.base_prefix) and is_below(sys.base_prefix, checkout):
        return None
    if any(part in PACKAGE_FOLDERS for part in path.split(os.sep)):
        return None
    own = os.path.normpath(os.path.join(WORKTREE, os.path.relpath(path, checkout)))
    # What git ignores is something that the user has installed, and no part of any tree.
    return own if os.path.exists(own) or not is_ignored(own) else None


def project_of(metadata: str) -> str | None:
    """The folder that an installed distribution is a copy of, if that is a tree of this project."""
    origin = os.path.join(metadata, "direct_url.json")
    if not os.path.exists(origin):
        return None
    import json
    from urllib.parse import unquote

    with open(origin, encoding="utf-8") as file:
        source = json.load(file)
    if "dir_info" not in source or source["dir_info"].get("editable"):
        return None
    folder = os.path.realpath(unquote(source["url"].partition("file://")[2]))
    return folder if is_below(folder, WORKTREE) or twin(folder) else None


def copies_in(packages: str) -> dict[str, tuple[str, bool]]:
    """For each name that was installed in `packages` as a copy of this project: the folder in the
    worktree to import it from, and whether the copy was made from the worktree."""
    found = {}
    for entry in os.listdir(packages):
        metadata = os.path.join(packages, entry)
        project = project_of(metadata) if entry.endswith(".dist-info") else None
        if project is None:
            continue
        with open(os.path.join(metadata, "RECORD"), encoding="utf-8") as record:
            names = {line.split(",")[0].split("/")[0].split(".")[0] for line in record}
        for name in filter(str.isidentifier, names):
            for layout in ("src", "lib", "python", ""):
                folder = os.path.normpath(os.path.join(project, layout))
                start = os.path.join(folder, name)
                if os.path.isdir(start) or os.path.isfile(start + ".py"):
                    found[name] = (twin(folder) or folder, is_below(project, WORKTREE))
                    break
    return found


class TreeFinder:
    """Asks the other finders, and corrects an answer that lies outside the tree under test."""

    def __init__(self) -> None:
        self.copies: dict[str, dict[str, tuple[str, bool]]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            find = getattr(finder, "find_spec", None)
            spec: ModuleSpec | None = find and find(name, path, target)
            if spec:
                return self.corrected(spec)
        return None

    def corrected(self, spec: ModuleSpec) -> ModuleSpec:
        folders = list(spec.submodule_search_locations or [])
        if not spec.has_location or spec.origin is None:
            own_folders = [twin(folder) or folder for folder in folders]
            if own_folders != folders:
                spec.submodule_search_locations = own_folders
            return spec
        # A script that was started by its path in the checkout keeps the modules beside it.
        script = os.path.dirname(sys.argv[0]) if getattr(sys, "argv", None) else ""
        if os.path.isabs(script) and script == sys.path[0] and is_below(spec.origin, script):
            return spec
        place = os.path.dirname(spec.origin) if folders else spec.origin
        own_file = twin(spec.origin)
        if own_file:
            return from_file(spec.name, own_file)
        packages = os.path.dirname(place)
        if os.path.basename(packages) not in PACKAGE_FOLDERS:
            return spec
        if packages not in self.copies:
            # Reading them imports modules, and so comes here again.
            self.copies[packages] = {}
            self.copies[packages] = copies_in(packages)
        if spec.name not in self.copies[packages]:
            return spec
        folder, is_fresh = self.copies[packages][spec.name]
        own = from_file(spec.name, os.path.join(folder, os.path.relpath(spec.origin, packages)))
        if is_fresh and own.submodule_search_locations is not None:
            # Compiled and generated modules exist only in the copy.
            own.submodule_search_locations += folders
        return own


def from_file(name: str, file: str) -> ModuleSpec:
    from importlib.util import spec_from_file_location

    spec = spec_from_file_location(name, file) if os.path.exists(file) else None
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r} in the tree under test", name=name)
    return spec


def run_the_hook_that_this_one_hides() -> None:
    hidden = PathFinder.find_spec("sitecustomize", sys.path)
    if hidden and hidden.loader:
        from importlib.util import module_from_spec

        module = module_from_spec(hidden)
        hidden.loader.exec_module(module)


sys.path[:] = [twin(entry) or entry for entry in sys.path if entry != HERE]
if not any(type(finder).__name__ == "TreeFinder" for finder in sys.meta_path):
    sys.meta_path.insert(0, TreeFinder())
run_the_hook_that_this_one_hides()
