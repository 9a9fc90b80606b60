"""Hypothesis strategies that several layers share."""

import unicodedata

from hypothesis import strategies as st

from tests.support.expressions import generate

_AWKWARD = [
    "${",
    "%{",
    "$${",
    "$(",
    "((",
    "))",
    "\\",
    '"',
    "'",
    "\n",
    "\r\n",
    "\t",
    " ",
    "}",
    "$",
    "%",
    "#",
    ": ",
    "日本",
]

texts = st.lists(st.sampled_from(_AWKWARD) | st.text(max_size=3), max_size=8).map("".join)
# Terraform holds every string in this form.
normal_texts = texts.map(lambda text: unicodedata.normalize("NFC", text))
expressions = st.builds(generate, st.randoms(use_true_random=True), st.integers(1, 4))


def data(text=normal_texts):
    numbers = st.integers(-(2**53), 2**53) | st.floats(-1e12, 1e12, allow_subnormal=False)
    return st.recursive(
        st.none() | st.booleans() | numbers | text,
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(text, inner, max_size=4),
        max_leaves=10,
    )
