"""Evaluates a wired blueprint, derives settings, and runs every check."""
