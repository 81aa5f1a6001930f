"""Find each learner's submission among the uploaded files."""
