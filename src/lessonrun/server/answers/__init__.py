"""One learner's work on one lesson: taking it in, judging it, and what of it is graded."""
