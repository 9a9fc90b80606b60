"""Reads a type constraint, such as `list(object({size = optional(number, 10)}))`."""

from expander.hcl import store
from expander.hcl import syntax as s
from expander.hcl.conversion import convert
from expander.hcl.evaluator import evaluate
from expander.hcl.values import ANY, BOOL, COLLECTION_KINDS, NULL, NUMBER, STRING, Type, Value, list_of, map_of

_KEYWORDS = {"string": STRING, "number": NUMBER, "bool": BOOL, "any": ANY, "list": list_of(ANY), "map": map_of(ANY)}


def read_type(node: s.Expression) -> Type:
    match s.unwrapped(node):
        case s.Name(_, name) if name in _KEYWORDS:
            return _KEYWORDS[name]
        case s.Literal(at, str(text)):
            # JSON files hold the constraint in a string.
            return read_type(s.shifted(store.expression(text), at))
        case s.Call(_, kind, (element,)) if kind in COLLECTION_KINDS:
            return Type(kind, (read_type(element),))
        case s.Call(_, "tuple", (s.TupleOf(_, items),)):
            return Type("tuple", tuple(map(read_type, items)))
        case s.Call(_, "object", (s.ObjectOf(_, items),)):
            return _object_type(items)
    raise s.HclError("this is not a type constraint", node.at)


def _object_type(items: tuple[s.Item, ...]) -> Type:
    members: dict[str, Type] = {}
    defaults: dict[str, Value] = {}
    for key, value, _ in items:
        if (name := s.key_name(key)) is None:
            raise s.HclError("an attribute of an object type needs a plain name", key.at)
        if isinstance(value, s.Call) and value.name == "optional" and len(value.arguments) in (1, 2):
            members[name] = read_type(value.arguments[0])
            defaults[name] = convert(evaluate(value.arguments[1]), members[name]) if value.arguments[1:] else NULL
        else:
            members[name] = read_type(value)
    names = tuple(sorted(members))
    return Type("object", tuple(members[name] for name in names), names, tuple(defaults.items()))
