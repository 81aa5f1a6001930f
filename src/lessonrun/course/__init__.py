"""The class and its rules: the roster and the late policy."""
