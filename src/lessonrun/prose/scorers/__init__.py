"""The scorers, which decide whether a text expresses an idea."""
