"""python-hcl2's grammar, amended to take the scanner's tokens and to accept exactly what Terraform accepts."""

import re
from importlib.util import find_spec
from pathlib import Path

# The scanner drops newlines wherever HCL ignores them, so the grammar need not allow for them.
# That also shrinks the parse tables until they are quick to build and need no cache.
_OPTIONAL_NEWLINE = "new_line_or_comment?"
_AMENDED_RULES = {
    # A newline must end each item of a body; a newline or a comma, each item of an object.
    "body": "((attribute | block) NL_OR_COMMENT)* (attribute | block)?",
    "object": "LBRACE (object_elem (COMMA NL_OR_COMMENT? | NL_OR_COMMENT))* object_elem? RBRACE",
    "object_elem_key": "expression",
    "_attribute_name": "identifier",
    "unary_op": "(MINUS | NOT) unary_expr",
    "function_call": "identifier (COLONS identifier)* LPAR arguments? RPAR",
    # The evaluator decides how far a splat reaches.
    "attr_splat": "ATTR_SPLAT",
    "full_splat": "FULL_SPLAT_START",
}


def grammar_text() -> str:
    # Importing hcl2 would load its transformers and formatters, which are slow to import and not used.
    package = find_spec("hcl2")
    if package is None or package.origin is None:
        raise ImportError("python-hcl2 is not installed")
    text = Path(package.origin).with_name("hcl2.lark").read_text(encoding="utf-8")
    text = text.replace(_OPTIONAL_NEWLINE, "").replace("STRIP_MARKER?", "")
    for name, definition in _AMENDED_RULES.items():
        text, found = re.subn(rf"(?m)^(!?{name} *:).*$", rf"\1 {definition}", text)
        if found != 1:
            raise ImportError(f"python-hcl2's grammar lacks the rule {name}; install the pinned version")
    return text
