"""Prints expressions and values as HCL that `terraform fmt` leaves alone."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from expander.hcl import numbers
from expander.hcl import syntax as s
from expander.hcl.values import Null, Unknown, Value

UNKNOWN = "(unknown)"
_WIDTH = 80
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "\\": "\\\\", "${": "$${", "%{": "%%{"}
_NEEDS_CARE = re.compile(r'[$%]\{|["\\]|[^ -~]')


def literal(value: Value, at: int = 0) -> s.Expression:
    """An expression for the value. An unknown, which no HCL can hold, is named in words."""
    if isinstance(value, dict):
        return s.ObjectOf(at, tuple(s.Item(s.key_for(name, at), literal(value[name], at)) for name in sorted(value)))
    if isinstance(value, tuple):
        return s.TupleOf(at, tuple(literal(item, at) for item in value))
    if isinstance(value, Unknown):
        return s.Name(at, UNKNOWN)
    if isinstance(value, Null | str | bool):
        return s.Literal(at, None if isinstance(value, Null) else value)
    return s.Numeral(at, numbers.to_text(value))


def quoted(text: str) -> str:
    return f'"{_escaped(text)}"'


def _escaped(text: str) -> str:
    return _NEEDS_CARE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    found = match[0]
    if found in _ESCAPES or found.isprintable():
        return _ESCAPES.get(found, found)
    return f"\\u{ord(found):04x}" if ord(found) <= 0xFFFF else f"\\U{ord(found):08x}"


def attributes(pairs: Iterable[tuple[str, s.Expression]], indent: int = 0) -> str:
    """Lines of `name = value`, each ending in a newline."""
    return _aligned([(name, "=", _block(_without_bare_interpolation(value), indent)) for name, value in pairs], indent)


def _without_bare_interpolation(node: s.Expression) -> s.Expression:
    """`terraform fmt` rewrites an attribute's "${x}" as x."""
    while isinstance(node, s.Embedded) or (isinstance(node, s.Template) and s.is_passthrough(node)):
        node = node.inner if isinstance(node, s.Embedded) else node.parts[0]
    return node


def _aligned(rows: Sequence[tuple[str, str, str]], indent: int) -> str:
    """Line up the `=` of each run of one-line rows."""
    lines: list[str] = []
    run: list[tuple[str, str]] = []
    for key, separator, value in [*rows, ("", "", "")]:
        if separator == "=" and "\n" not in value:
            run.append((key, value))
            continue
        width = max((_columns(name) for name, _ in run), default=0)
        lines += [f"{name}{' ' * (width - _columns(name))} = {text}" for name, text in run]
        lines += [f"{key} {separator} {value}"] if separator else []
        run = []
    return "".join(f"{'  ' * indent}{line}\n" for line in lines)


def _columns(text: str) -> int:
    """A quote is a token of its own, so no accent after it joins it."""
    return sum(len(graphemes(part)) for part in re.split('(")', text)) if '"' in text else len(graphemes(text))


def graphemes(text: str) -> Sequence[str]:
    """The characters of a text as Terraform counts them."""
    if text.isascii() and "\r\n" not in text:
        return text
    import regex

    return regex.findall(r"\X", unicodedata.normalize("NFC", text))


def _block(node: s.Expression, indent: int) -> str:
    """Over several lines where that reads better. A bracket that opens a line's end closes on a line of its own."""
    margin, inner = "  " * indent, "  " * (indent + 1)
    if isinstance(node, s.Embedded):
        return _block(node.inner, indent)
    if isinstance(node, s.ObjectOf) and node.items:
        rows = [(inline(key), separator, _block(value, indent + 1)) for key, value, separator in node.items]
        return f"{{\n{_aligned(rows, indent + 1)}{margin}}}"
    text = inline(node)
    if len(text) <= _WIDTH:
        return text
    if isinstance(node, s.TupleOf):
        return "[\n" + "".join(f"{inner}{_block(item, indent + 1)},\n" for item in node.items) + f"{margin}]"
    if isinstance(node, s.Call) and node.arguments and not node.spread:
        if len(node.arguments) == 1:
            return f"{node.name}({_block(node.arguments[0], indent)})"
        listed = ",\n".join(inner + _block(argument, indent + 1) for argument in node.arguments)
        return f"{node.name}(\n{listed}\n{margin})"
    return text


def inline(node: s.Expression) -> str:
    """On one line, with the tokens that it was written with."""
    match node:
        case s.Literal(_, value):
            return quoted(value) if isinstance(value, str) else {None: "null", True: "true", False: "false"}[value]
        case s.Traversal(_, source, steps):
            # `1.a` would scan as part of the number.
            start = inline(source)
            if isinstance(source, s.Numeral) or start.startswith("-"):
                start = f"({start})"
            return start + "".join(_step(*pair) for pair in zip(steps, (None, *steps), strict=False))
        case s.Numeral(_, text) | s.Name(_, text) | s.Word(_, text):
            return text
        case s.Embedded(_, inner):
            return inline(inner)
        case s.Parens(_, inner):
            return f"({inline(inner)})"
        case s.TupleOf(_, items):
            return f"[{', '.join(map(inline, items))}]"
        case s.ObjectOf(_, pairs):
            listed = ", ".join(f"{inline(key)} {separator} {inline(value)}" for key, value, separator in pairs)
            return f"{{ {listed} }}" if pairs else "{}"
        case s.Call(_, name, arguments, spread):
            return f"{name}({', '.join(map(inline, arguments))}{'...' if spread else ''})"
        case s.Unary(_, symbol, operand):
            text = inline(operand)
            return f"{symbol}({text})" if symbol == "!" and text.startswith("-") else symbol + text
        case s.Binary(_, symbol, left, right):
            return f"{inline(left)} {symbol} {inline(right)}"
        case s.Conditional(_, condition, then, otherwise):
            return f"{inline(condition)} ? {inline(then)} : {inline(otherwise)}"
        case s.For():
            return _for(node)
        case s.Template(_, parts):
            return f'"{_template(parts, "")}"'
    return f'"{_template((node,), "")}"'


def _step(step: s.Step, previous: s.Step | None) -> str:
    if isinstance(step, s.Attr):
        return f".{step.name}"
    if isinstance(step, s.Splat):
        return "[*]" if step.full else ".*"
    # Two dotted indexes in a row would scan as one number.
    is_dotted = step.dotted and not (isinstance(previous, s.Index) and previous.dotted)
    return f".{inline(step.key)}" if is_dotted else f"[{inline(step.key)}]"


def _with_spaced_minus(node: s.Expression) -> str:
    """After a keyword, `=>` or `${`, `terraform fmt` takes a minus for a subtraction."""
    text = inline(node)
    return f"- {text[1:]}" if text.startswith("-") else text


def _marker(sign: str, text: str) -> str:
    return f"{sign}{{" + " " * text.startswith("{") + text + " " * text.endswith("}") + "}"


def _after_keyword(keyword: str, node: s.Expression) -> str:
    """`terraform fmt` takes a keyword for a name, and spaces what follows as a call or an index."""
    text = _with_spaced_minus(node)
    return keyword + text if text.startswith("(") or (text.startswith("[") and keyword != "in") else f"{keyword} {text}"


def _for(node: s.For) -> str:
    head = f"for {', '.join(node.names)} {_after_keyword('in', node.collection)} : "
    tail = f" {_after_keyword('if', node.condition)}" if node.condition else ""
    if node.key is None:
        return f"[{head}{inline(node.value)}{tail}]"
    return f"{{ {head}{inline(node.key)} => {_with_spaced_minus(node.value)}{'...' if node.grouped else ''}{tail} }}"


def _template(parts: Sequence[s.Expression], following: str) -> str:
    """`following` is the sign of the marker that comes after these parts, if any."""
    pieces = []
    for position, part in enumerate(parts):
        if isinstance(part, s.Text):
            after = parts[position + 1] if position + 1 < len(parts) else None
            sign = following if after is None else "%" if isinstance(after, s.TemplateIf | s.TemplateFor) else "$"
            # Text that ends in the next marker's sign would escape that marker.
            body = part.text.rstrip(sign)
            pieces.append(_escaped(body) + "".join(f"\\u{ord(sign):04x}" for _ in part.text[len(body) :]))
            # Without it, "${x}" would no longer make a string of x.
            pieces.append('${""}' if not part.text and len(parts) > 1 else "")
        elif isinstance(part, s.TemplateIf):
            otherwise = f"%{{else}}{_template(part.otherwise, '%')}" if part.otherwise else ""
            pieces += [_marker("%", _after_keyword("if", part.condition)), _template(part.then, "%")]
            pieces += [otherwise, "%{endif}"]
        elif isinstance(part, s.TemplateFor):
            head = f"for {', '.join(part.names)} {_after_keyword('in', part.collection)}"
            pieces += [_marker("%", head), _template(part.body, "%"), "%{endfor}"]
        else:
            pieces.append(_marker("$", _with_spaced_minus(part)))
    return "".join(pieces)
