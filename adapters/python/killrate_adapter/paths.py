"""Makes imports find our copy of the project, however the user's own is installed."""

from __future__ import annotations

import importlib.util
import os
import subprocess
import sys
from itertools import takewhile
from typing import Any

_INSTALLED = ("site-packages", "dist-packages")


def below(folder: str, path: str) -> str | None:
    return path[len(folder) + 1 :] if (path + "/").startswith(folder + "/") else None


def own_part(top: str, path: str) -> str | None:
    """The path from `top`, unless it lies outside, or in an environment that is kept there."""
    real = os.path.realpath(path)
    part = below(top, real)
    if part is None or any(name in _INSTALLED for name in part.split("/")):
        return None
    prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)}
    if any(below(top, prefix) and below(prefix, real) is not None for prefix in prefixes):
        return None
    return part


def _hooked_folders(user_top: str, top: str, root: str) -> list[str]:
    """Folders of the copy whose packages an editable install's import hook finds in the user's."""
    folders = []
    for folder in (root, os.path.join(root, "src"), os.path.join(root, "lib")):
        for entry in os.listdir(folder) if os.path.isdir(folder) else ():
            name = entry[:-3] if entry.endswith(".py") else entry
            if not name.isidentifier() or name in sys.modules:
                continue
            try:
                spec = importlib.util.find_spec(name)
            except (ImportError, ValueError):
                continue
            part = own_part(user_top, spec.origin) if spec and spec.origin else None
            if part and below(os.path.join(folder, entry), os.path.join(top, part)) is not None:
                folders.append(folder)
                break
    return folders


def _keep_path_for_children(folders: str) -> None:
    """A Python child that is given an environment of its own must still load the copy."""
    start = subprocess.Popen.__init__

    def start_with_path(self: Any, args: Any, *more: Any, **options: Any) -> None:
        env = options.get("env")
        program = str(args if isinstance(args, (str, bytes, os.PathLike)) else [*args, ""][0])
        is_python = "python" in program or program.startswith(os.path.dirname(sys.executable))
        if env is not None and is_python and folders not in env.get("PYTHONPATH", ""):
            given = env.get("PYTHONPATH")
            options["env"] = {**env, "PYTHONPATH": f"{given}:{folders}" if given else folders}
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = start_with_path  # type: ignore[method-assign]


def redirect(user_top: str, top: str, root: str) -> None:
    def moved(path: str) -> str:
        part = own_part(user_top, path) if os.path.isabs(path) else None
        return path if part is None else os.path.normpath(os.path.join(top, part))

    folders = [moved(path) for path in sys.path if moved(path) != path]
    sys.path[:] = map(moved, sys.path)
    hooked = _hooked_folders(user_top, top, root)
    sys.path.extend(hooked)
    for name, module in list(sys.modules.items()):
        mapping = getattr(module, "MAPPING", None) if name.startswith("__editable__") else None
        if isinstance(mapping, dict):
            mapping.update({package: moved(path) for package, path in mapping.items()})

    given = [moved(path) for path in os.environ.get("PYTHONPATH", "").split(":") if path]
    added = [folder for folder in dict.fromkeys(folders + hooked) if folder not in given]
    if given or added:
        os.environ["PYTHONPATH"] = ":".join(given + added)
    if added:
        _keep_path_for_children(":".join(added))


def set_mark() -> None:
    """Puts this module last among those that are loaded."""
    sys.modules[__name__] = sys.modules.pop(__name__)


def module_files(after_mark: bool = False) -> dict[str, str]:
    """The file of each loaded module that has one. A look at a library copies pages into a fork."""
    files, modules = {}, sys.modules
    names = [*takewhile(__name__.__ne__, reversed(modules))][::-1] if after_mark else [*modules]
    for name in names:
        try:
            path = object.__getattribute__(modules.get(name), "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(path, str):
            files[name] = path
    return files
