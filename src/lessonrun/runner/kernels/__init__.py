"""Start a kernel, run cells on it against a deadline, and end it."""
