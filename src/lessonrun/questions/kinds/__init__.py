"""The built-in kinds of question, each a module or a folder."""
