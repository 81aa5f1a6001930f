"""Grade a class, and keep, review, report and export its grades."""
