"""Grade a whole course, and write its totals and pages."""
