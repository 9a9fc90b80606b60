"""Compares a folder with what it should hold, and decides what may be done about each difference. It only reads."""

import os
import posixpath
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from expander import codes
from expander.analysis.layout import exported_name
from expander.analysis.pipeline import Analysis
from expander.deployment.contents import STAGED, Contents, digest_of, is_state
from expander.deployment.record import Damaged, Record, gcluster_paths, read_expanded, read_record
from expander.diagnostics import Fault, whole_file
from expander.files import TEMPORARY
from expander.graph.values import Node
from expander.hcl.printer import inline, literal
from expander.hcl.values import Null
from expander.render.terraform import EXPANDED_BLUEPRINT

_COPIED_MODULE = re.compile(r"_modules/embedded/.*|[^/]+/modules/[^/]+-[0-9a-f]{4}(?:/.*)?")
_IN_THE_WAY = "expander must write here, but this is not a file that it generated"
_STATE_KEYS = ("bucket", "prefix", "key", "path")


class Plan(NamedTuple):
    """`replaced` are changed files that expander did not write as they are; `objections` stand in the way."""

    before: Record | None
    after: Record
    write: list[str]
    remove: list[str]
    replaced: list[str]
    removed_groups: dict[str, str]
    objections: list[Fault]


def describe_backend(kind: str, configuration: dict[str, str]) -> str:
    """Where state is, without the keys that may hold credentials."""
    return ", ".join(
        [f"the {kind} backend", *(f"{key} {configuration[key]}" for key in _STATE_KEYS if key in configuration)]
    )


def group_facts(analysis: Analysis) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {}
    for layout in analysis.groups:
        facts = groups[layout.group.name] = {}
        if layout.group.backend and not layout.group.is_packer:
            settings = {key: inline(literal(value)) for key, value in layout.backend.items()}
            facts["state"] = describe_backend(layout.group.backend.type, settings)
        outputs = [Node("output", module.id, name) for module in layout.modules for name in module.outputs]
        if nulls := [node for node in outputs if isinstance(analysis.resolver.values.get(node), Null)]:
            facts["null_outputs"] = [exported_name(node.module, node.name) for node in nulls]
    return groups


def is_untouched(root: Path) -> bool:
    """Absent, empty, or holding only what a first run leaves before its first record."""
    return all(Path(name).match(TEMPORARY) for _, _, names in os.walk(root) for name in names)


def missing_copies(root: Path, contents: Contents) -> list[Fault]:
    message = "this is to be staged, but neither the original nor an earlier copy exists"
    absent = (root / name for name in contents.kept if not (root / name).exists())
    return [Fault(codes.MISSING_STAGED_FILE, message, whole_file(path)) for path in absent]


def plan(root: Path, contents: Contents, groups: dict[str, dict[str, Any]], *, force: bool) -> Plan:
    before, is_adopted = _previous(root, contents, force)
    owned = before.files if before else {}
    kept = {path: digests for path, digests in owned.items() if any(_is_under(path, one) for one in contents.kept)}
    after = Record({path: [file.digest] for path, file in contents.files.items()} | kept, groups)
    found = Plan(before, after, [], [], [], {}, missing_copies(root, contents))
    for name in sorted(before.groups.keys() - groups.keys()) if before else ():
        state = found.removed_groups[name] = (before and before.groups[name].get("state")) or str(root / name)
        if not force:
            message = f"the blueprint no longer has the group `{name}`, whose state is in {state}"
            found.objections.append(Fault(codes.GROUP_REMOVED, message, whole_file(root / name)))

    def change(path: str, digest: str, changes: list[str]) -> None:
        changes.append(path)
        if is_adopted or digest not in owned[path]:
            found.replaced.append(path)
        if digest not in owned[path] and not force:
            found.objections.append(
                Fault(codes.FILE_EDITED, "this generated file has been edited", whole_file(root / path))
            )

    for path in sorted(owned.keys() - after.files.keys()):
        if not _obstacle(root, path, ()) and (digest := _digest(root / path)):
            change(path, digest, found.remove)
    blocked = (_obstacle(root, f"{path}/any", found.remove) for path in contents.empty_folders)
    found.objections.extend(Fault(codes.FILE_IN_THE_WAY, _IN_THE_WAY, whole_file(one)) for one in blocked if one)
    for path, file in contents.files.items():
        digest, obstacle = _digest(root / path), _obstacle(root, path, found.remove)
        if digest == file.digest and (
            obstacle or path not in owned or file.executable == os.access(root / path, os.X_OK)
        ):
            continue
        if obstacle or (digest and path not in owned):
            found.write.append(path)
            found.objections.append(Fault(codes.FILE_IN_THE_WAY, _IN_THE_WAY, whole_file(obstacle or root / path)))
        elif digest:
            change(path, digest, found.write)
        else:
            found.write.append(path)
    return found


def _is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def _digest(path: Path) -> str | None:
    return digest_of(path.read_bytes()) if path.is_file() else None


def _obstacle(root: Path, path: str, removed: Collection[str]) -> Path | None:
    """A link, or a file or folder where the other is needed, unless it is itself about to go."""
    place, parts = root, path.split("/")
    for depth, part in enumerate(parts, 1):
        place /= part
        if place.is_symlink():
            return place
        if depth < len(parts) and place.exists() and not place.is_dir():
            return None if "/".join(parts[:depth]) in removed else place
    if place.is_dir():
        inside = (one.relative_to(root).as_posix() for one in place.rglob("*") if one.is_symlink() or not one.is_dir())
        return None if all(one in removed for one in inside) else place
    return place if place.exists() and not place.is_file() else None


def _previous(root: Path, contents: Contents, force: bool) -> tuple[Record | None, bool]:
    """The folder's record, and whether it had to be inferred."""
    try:
        if record := read_record(root):
            return record, False
    except Damaged:
        if not force:
            raise
    return (_inferred(root, contents, force), True) if (root / EXPANDED_BLUEPRINT).exists() else (None, False)


def _inferred(root: Path, contents: Contents, force: bool) -> Record:
    """What gcluster must have written, going by its expanded blueprint and by where it puts its copies."""
    record, paths, packer_homes = Record(), {".gitignore", "instructions.txt", EXPANDED_BLUEPRINT}, []
    try:
        for group in read_expanded(root).groups:
            settings = (
                {key: inline(entry.expression) for key, entry in group.backend.configuration.items()}
                if group.backend
                else {}
            )
            record.groups[group.name] = (
                {"state": describe_backend(group.backend.type, settings)} if group.backend else {}
            )
            paths.update(gcluster_paths(group))
            packer_homes += [f"{group.name}/{module.id}" for module in group.modules if module.kind == "packer"]
    except Damaged:
        if not force:
            raise
        paths.update(contents.files)
    for path in contents.files:
        folder = posixpath.dirname(path)
        if _COPIED_MODULE.fullmatch(folder) or any(_is_under(path, home) for home in (STAGED, *packer_homes)):
            paths.add(path)
    # A file of an earlier version of a module would clash with its successors. Override files are the user's.
    for folder in {posixpath.dirname(path) for path in contents.files if path.endswith(".tf")}:
        if _COPIED_MODULE.fullmatch(folder):
            paths.update(
                f"{folder}/{file.name}"
                for file in (root / folder).glob("*.tf")
                if not file.name.endswith("override.tf")
            )
    record.files = {path: [digest] for path in paths if not is_state(path) and (digest := _digest(root / path))}
    return record
