"""Builds a template's tree from its flat pieces: strip markers, heredoc indentation and nested directives."""

from typing import NamedTuple

from expander.hcl.syntax import Expression, HclError, Literal, Template, TemplateFor, TemplateIf, Text


class Marker(NamedTuple):
    """One `${...}` (of kind "value") or `%{...}`."""

    at: int
    kind: str
    strips_before: bool
    strips_after: bool
    expression: Expression | None = None
    names: tuple[str, ...] = ()


def assemble(at: int, pieces: list[Text | Marker], *, indented: bool) -> Expression:
    for position, piece in enumerate(pieces):
        if isinstance(piece, Marker):
            if piece.strips_before and position and isinstance(before := pieces[position - 1], Text):
                pieces[position - 1] = Text(before.at, before.text.rstrip())
            if piece.strips_after and position + 1 < len(pieces) and isinstance(after := pieces[position + 1], Text):
                pieces[position + 1] = Text(after.at, after.text.lstrip())
    if indented:
        _dedent(pieces)
    parts = _nest(pieces)
    if not parts or (len(parts) == 1 and isinstance(parts[0], Text)):
        return Literal(at, "".join(part.text for part in parts if isinstance(part, Text)))
    return Template(at, parts)


def _dedent(pieces: list[Text | Marker]) -> None:
    """Remove the indentation that all lines share. Blank lines neither count nor change."""
    lines: dict[int, Text] = {}
    at_line_start = True
    for position, piece in enumerate(pieces):
        if at_line_start and isinstance(piece, Marker):
            return
        ends_line = isinstance(piece, Text) and piece.text.endswith("\n")
        if at_line_start and isinstance(piece, Text) and not (ends_line and piece.text.isspace()):
            lines[position] = piece
        at_line_start = ends_line
    width = min((len(line.text) - len(line.text.lstrip()) for line in lines.values()), default=0)
    for position, line in lines.items():
        pieces[position] = Text(line.at, line.text[width:])


def _nest(pieces: list[Text | Marker]) -> tuple[Expression, ...]:
    parts: list[Expression] = []
    # Each open directive, with the parts around it and, after `else`, its first branch.
    unclosed: list[tuple[Marker, list[Expression], list[Expression] | None]] = []
    for piece in pieces:
        if isinstance(piece, Text):
            parts.append(piece)
        elif piece.kind == "value" and piece.expression:
            parts.append(piece.expression)
        elif piece.kind in ("if", "for"):
            unclosed.append((piece, parts, None))
            parts = []
        elif not unclosed or unclosed[-1][0].kind != ("for" if piece.kind == "endfor" else "if"):
            raise HclError(f"`%{{{piece.kind}}}` has nothing to close", piece.at)
        elif piece.kind == "else":
            opening, outer, then = unclosed.pop()
            if then is not None:
                raise HclError("this is the second `%{else}` of its `%{if}`", piece.at)
            unclosed.append((opening, outer, parts))
            parts = []
        else:
            opening, outer, then = unclosed.pop()
            outer.append(_directive(opening, then, parts))
            parts = outer
    if unclosed:
        opening = unclosed[-1][0]
        raise HclError(f"`%{{{opening.kind}}}` has no `%{{end{opening.kind}}}`", opening.at)
    return _joined(parts)


def _directive(opening: Marker, then: list[Expression] | None, last: list[Expression]) -> Expression:
    assert opening.expression is not None
    if opening.kind == "for":
        return TemplateFor(opening.at, opening.names, opening.expression, _joined(last))
    then, otherwise = (last, []) if then is None else (then, last)
    return TemplateIf(opening.at, opening.expression, _joined(then), _joined(otherwise))


def _joined(parts: list[Expression]) -> tuple[Expression, ...]:
    found: list[Expression] = []
    run: list[Text] = []
    for part in [*parts, None]:
        if isinstance(part, Text):
            run.append(part)
            continue
        if run:
            found.append(Text(run[0].at, "".join(piece.text for piece in run)))
            run = []
        if part is not None:
            found.append(part)
    return tuple(found)
