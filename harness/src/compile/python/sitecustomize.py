"""Python imports this as it starts. It hides the modules that a judge does not have."""

import os
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder


# The annotations are strings, because a judge's Python may be as old as 3.5.
def hide_modules(standard_path: "list[str]", judges_modules: "list[str]") -> None:
    working_folder = os.getcwd()

    def search_path(module: str) -> "list[str]":
        if module in judges_modules:
            return sys.path
        # A solution may write a module into its working folder, and then import it.
        return [it for it in sys.path if it in standard_path or os.path.abspath(it).startswith(working_folder)]

    class JudgesFinder(PathFinder):
        @classmethod
        def find_spec(cls, name, path=None, target=None):  # type: ignore[no-untyped-def]
            return super().find_spec(name, search_path(name) if path is None else path, target)

    sys.meta_path[:] = [BuiltinImporter, FrozenImporter, JudgesFinder]
