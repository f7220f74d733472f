"""Finding the modules that a bot's file imports, so that its digest changes when one of them does."""

import ast
import hashlib
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

EXCLUDED_PACKAGES = {"eleusis", "eleusis_site", "game", "__main__", *sys.builtin_module_names}


def hash_imported_modules(source: bytes, loaded_names: Iterable[str]) -> tuple[str, ...]:
    """Return `name:sha256` for each module that `source` imports, directly or not, in order of name.

    Import statements are read from the source, so those inside functions count. `loaded_names` adds modules that
    were imported dynamically. The standard library, Eleusis and packages in site-packages are left out.
    """
    installed_directories = [str(Path(ast.__file__).parent), *site.getsitepackages(), site.getusersitepackages()]
    pending, visited, hashes = [*_list_imports(source, ""), *loaded_names], set(), []
    while pending:
        name = pending.pop()
        if name in visited or name.partition(".")[0] in EXCLUDED_PACKAGES:
            continue
        visited.add(name)
        if "." in name:
            pending.append(name.rpartition(".")[0])
        spec = _find_module(name)
        if not (spec and spec.origin and (path := Path(spec.origin)).is_file()):
            continue
        if not any(map(path.is_relative_to, installed_directories)):
            content = path.read_bytes()
            hashes.append(f"{name}:{hashlib.sha256(content).hexdigest()}")
            if path.suffix == ".py":
                pending += _list_imports(content, name if spec.submodule_search_locations else name.rpartition(".")[0])
    return tuple(sorted(hashes))


def _list_imports(source: bytes, package: str) -> Iterator[str]:
    """Yield each absolute name that may be a module: `from a import b` gives both `a` and `a.b`."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # Python reports it, if the module is ever imported.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # A relative import outside any package.
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _find_module(name: str) -> ModuleSpec | None:
    """Locate a module without importing its parent packages, which `find_spec` would."""
    top_level, *parts = name.split(".")
    try:
        spec = find_spec(top_level)
    except ValueError:  # It is in `sys.modules` with no spec, as a bot's own file is.
        return None
    for part in parts:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return spec
