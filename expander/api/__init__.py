"""The library. `expander` re-exports what is public; nothing here prints, exits or changes directory."""
