"""Terraform's functions. Importing a module below registers those in it."""

from expander.hcl.functions import (
    collections,
    dates,
    encoding,
    filesystem,
    formatting,
    network,
    numeric,
    patterns,
    text,
)
from expander.hcl.functions.registry import FUNCTIONS

__all__ = [
    "FUNCTIONS",
    "collections",
    "dates",
    "encoding",
    "filesystem",
    "formatting",
    "network",
    "numeric",
    "patterns",
    "text",
]
