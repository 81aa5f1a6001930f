"""The YAML of a `%%question` cell: parse it, keep what its author typed, and name each slip."""
