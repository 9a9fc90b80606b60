"""A module together with the local modules that it calls, read once for each content."""

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from expander import codes, limits
from expander.diagnostics import Fault, Source, Span, whole_file
from expander.files import read_source
from expander.hcl.constraints import read_type
from expander.hcl.conversion import convert
from expander.hcl.evaluator import evaluate
from expander.hcl.store import Store
from expander.hcl.syntax import HclError
from expander.hcl.values import ANY, Type, Value
from expander.modules import definition as d
from expander.modules.metadata import Metadata, read_metadata

_SUFFIXES = {"terraform": (".tf", ".tf.json"), "packer": (".pkr.hcl", ".pkr.json")}
_METADATA = "metadata.yaml"
_READERS = ("definition.py", "reader.py", "arguments.py", "json_syntax.py")
_STORE = Store(d.KINDS, [Path(__file__).with_name(name) for name in _READERS])


class Contents:
    """What one folder declares. It never changes, so runs and threads share it."""

    def __init__(self, files: dict[str, Source]) -> None:
        self.files = {name: source for name, source in files.items() if name != _METADATA}
        content = (part for name, source in self.files.items() for part in (name, source.text))
        self.definition: d.Definition = _STORE.get(content, self._parse)
        self._metadata = files.get(_METADATA)
        self.types: dict[str, Type] = {}
        self.defaults: dict[str, Value] = {}
        for name, variable in self.definition.variables.items():
            blamed = variable.at
            try:
                self.types[name] = read_type(variable.type) if variable.type else ANY
                if variable.default:
                    blamed = variable.default.at
                    self.defaults[name] = convert(evaluate(variable.default), self.types[name])
            except (HclError, limits.LimitExceeded) as error:
                code = codes.INVALID_MODULE if isinstance(error, HclError) else codes.LIMIT_EXCEEDED
                message = f"the type or default of variable `{name}` is invalid: {getattr(error, 'message', error)}"
                raise Fault(code, message, Span(files[variable.file], error.at or blamed)) from None

    def _parse(self) -> d.Definition:
        from expander.modules.reader import read_definition

        return read_definition(self.files)

    @cached_property
    def metadata(self) -> Metadata:
        return read_metadata(self._metadata) if self._metadata else Metadata()


class ModuleTree:
    """`children` has the local calls only. `memo` is for whatever later stages work out once for each module."""

    def __init__(self, folder: Path, contents: Contents, children: "dict[str, ModuleTree]") -> None:
        self.folder, self.contents, self.children = folder, contents, children
        self.definition, self.types, self.defaults = contents.definition, contents.types, contents.defaults
        self.depth: int = 1 + max((child.depth for child in children.values()), default=0)
        self.size: int = 1 + sum(child.size for child in children.values())
        self.memo: dict[object, object] = {}

    def span(self, file: str, at: int) -> Span:
        return Span(self.contents.files[file], at)

    def place(self, formula: d.Formula) -> Span:
        return self.span(formula.file, formula.expression.at)

    def descendants(self, path: str) -> "Iterator[tuple[str, ModuleTree]]":
        """This module at `path`, and each local module below it at the path that Terraform would look in."""
        seen, pending = {path}, [(path, self)]
        while pending:
            path, tree = pending.pop()
            yield path, tree
            for name, child in tree.children.items():
                if (below := tree.path_of_child(path, name)) not in seen:
                    seen.add(below)
                    pending.append((below, child))

    def path_of_child(self, path: str, call: str) -> str:
        return os.path.normpath(f"{path}/{self.definition.calls[call].source}")


@lru_cache(maxsize=512)
def _contents(texts: tuple[tuple[str, str, str], ...]) -> Contents:
    return Contents({name: Source(path, text) for name, path, text in texts})


@lru_cache(maxsize=512)
def _tree(folder: Path, contents: Contents, children: tuple[tuple[str, ModuleTree], ...]) -> ModuleTree:
    return ModuleTree(folder, contents, dict(children))


class TreeReader:
    """Reads each folder once in a run. Files are always read afresh; only the work on equal text is kept."""

    def __init__(self) -> None:
        self._trees: dict[tuple[Path, str, Path | None], ModuleTree] = {}

    def read(self, folder: Path, kind: str, within: Path | None, callers: tuple[Path, ...] = ()) -> ModuleTree:
        """No module may lie outside `within`. A fault about the folder itself comes without a place."""
        real = Path(os.path.realpath(folder))
        if within and not real.is_relative_to(within):
            raise Fault(codes.UNSUPPORTED_SOURCE, "the source leads out of its repository", hint="Remove the `..`.")
        if real in callers:
            raise Fault(codes.CYCLE, f"the module in {folder} calls itself", hint="Terraform modules cannot recurse.")
        if (real, kind, within) not in self._trees:
            if len(callers) >= limits.MODULE_DEPTH:
                raise _too_deep()
            self._trees[real, kind, within] = self._assemble(folder, real, kind, within, (*callers, real))
        return self._trees[real, kind, within]

    def _assemble(
        self, folder: Path, real: Path, kind: str, within: Path | None, callers: tuple[Path, ...]
    ) -> ModuleTree:
        contents = _contents(tuple((name, *_read(folder / name)) for name in _file_names(folder, kind)))
        children = []
        for name, call in contents.definition.calls.items():
            if call.is_local:
                base = real if folder.is_symlink() else folder
                try:
                    children.append(
                        (name, self.read(Path(os.path.normpath(base / call.source)), kind, within, callers))
                    )
                except Fault as fault:
                    raise fault.at(Span(contents.files[call.file], call.at)) from None
        tree = _tree(real, contents, tuple(children))
        if tree.depth > limits.MODULE_DEPTH:
            raise _too_deep()
        if tree.size > limits.MODULE_INSTANCES:
            raise Fault(
                codes.LIMIT_EXCEEDED, f"the module makes more than the limit of {limits.MODULE_INSTANCES:,} calls"
            )
        return tree


def _too_deep() -> Fault:
    return Fault(codes.LIMIT_EXCEEDED, f"modules call each other deeper than the limit of {limits.MODULE_DEPTH}")


def _read(path: Path) -> tuple[str, str]:
    # A parse error shows the line, so a link must not make any file on the machine pass for a module's.
    if path.is_symlink() and path.resolve().suffix != path.suffix:
        raise Fault(codes.INVALID_MODULE, f"this links to a file that does not end in {path.suffix}", whole_file(path))
    source = read_source(path)
    return source.name, source.text


def _file_names(folder: Path, kind: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_file() and not entry.name.startswith("."))
    except OSError as error:
        raise Fault(codes.MODULE_NOT_FOUND, f"cannot read the folder {folder}: {error.strerror}") from None
    found = [name for name in names if name.endswith(_SUFFIXES[kind])]
    if not found:
        other = next(one for one in _SUFFIXES if one != kind)
        hint = f"Set `kind: {other}`." if any(name.endswith(_SUFFIXES[other]) for name in names) else ""
        raise Fault(codes.MODULE_NOT_FOUND, f"the folder {folder} has no {_SUFFIXES[kind][0]} files", hint=hint)
    return found + [_METADATA] * (_METADATA in names)
