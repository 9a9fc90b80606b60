"""The blueprint as it was written: its model, and how YAML and overrides become that."""
