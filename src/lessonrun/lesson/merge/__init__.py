"""Merge two sets of changes to a notebook: the lesson's, and a learner's."""
