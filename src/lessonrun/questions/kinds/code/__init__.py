"""The `code` kind: a cell that the learner writes, judged by cases."""
