"""Regular expressions, with RE2's meaning and its linear time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from expander.hcl.functions.registry import BadArgument, Run, function
from expander.hcl.values import STRING, List, Null, Type, Value, check_length

_SUBSTITUTION = re.compile(rb"\$(?:\$|\{(\w+)\}|(\w+))")


@lru_cache(maxsize=512)
def compiled(pattern: str) -> Any:
    """A pattern over UTF-8 bytes: on text, the binding would encode the whole subject again for each match."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        raise BadArgument(f"the pattern is invalid: {error.args[0].decode(errors='replace')}") from None


def _matches(run: Run, pattern: Any, subject: bytes) -> Iterator[Any]:
    """Matches as Go finds them: an empty one straight after another does not count."""
    position, previous_end = 0, -1
    while position <= len(subject):
        # A search may read all that is left, so that is what it costs.
        run.spend(10 + ((len(subject) - position) * pattern.programsize >> 14))
        if (match := pattern.search(subject, position)) is None:
            return
        start, position = match.span()
        if position != previous_end:
            yield match
        previous_end = position
        if start == position:
            position += 1
            while position < len(subject) and subject[position] & 0xC0 == 0x80:
                position += 1


def _result_type(pattern: Any) -> Type:
    names = tuple(sorted(name.decode() for name in pattern.groupindex))
    if names and len(names) != pattern.groups:
        raise BadArgument("a pattern cannot mix named and unnamed groups")
    return Type("object" if names else "tuple", (STRING,) * pattern.groups, names) if pattern.groups else STRING


def _captured(pattern: Any, match: Any) -> Value:
    def group(number: int) -> Value:
        found: bytes | None = match.group(number)
        return Null(STRING) if found is None else found.decode(errors="replace")

    if pattern.groupindex:
        return {name.decode(): group(number) for name, number in pattern.groupindex.items()}
    return tuple(map(group, range(1, pattern.groups + 1))) if pattern.groups else group(0)


@function("regex", STRING, STRING, takes_run=True)
def _regex(run: Run, source: str, text: str) -> Value:
    pattern = compiled(source)
    _result_type(pattern)
    for match in _matches(run, pattern, text.encode()):
        return _captured(pattern, match)
    raise BadArgument("the pattern does not match")


@function("regexall", STRING, STRING, takes_run=True)
def _regexall(run: Run, source: str, text: str) -> Value:
    pattern = compiled(source)
    element = _result_type(pattern)
    return List([_captured(pattern, match) for match in _matches(run, pattern, text.encode())], element)


@function("replace", STRING, STRING, STRING, returns=STRING, takes_run=True)
def _replace(run: Run, text: str, old: str, new: str) -> str:
    if len(old) < 2 or old[0] != "/" or old[-1] != "/":
        check_length(text.count(old) * len(new))
        return text.replace(old, new)
    pattern, subject, template = compiled(old[1:-1]), text.encode(), new.encode()
    result, copied = bytearray(), 0
    for match in _matches(run, pattern, subject):
        check_length(len(result) + template.count(b"$") * (match.end() - match.start()))
        result += subject[copied : match.start()] + _expanded(template, pattern, match)
        run.spend(template.count(b"$"))
        copied = match.end()
    return (result + subject[copied:]).decode(errors="replace")


def _expanded(template: bytes, pattern: Any, match: Any) -> bytes:
    def substitute(found: re.Match[bytes]) -> bytes:
        name = found[1] or found[2]
        if name is None:
            return b"$"
        number = int(name) if re.fullmatch(rb"0|[1-9][0-9]{0,7}", name) else pattern.groupindex.get(name)
        return b"" if number is None or number > pattern.groups else match.group(number) or b""

    return _SUBSTITUTION.sub(substitute, template)
