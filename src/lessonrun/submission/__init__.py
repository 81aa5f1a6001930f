"""Read a learner's work: which cell is which, and which attempt counts."""
