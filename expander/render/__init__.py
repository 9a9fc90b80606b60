"""Turns results into text. Nothing here writes a file."""
