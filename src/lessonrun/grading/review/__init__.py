"""The page on which an instructor marks answers, and the server behind it."""
