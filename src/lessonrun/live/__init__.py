"""What runs inside the learner's kernel."""
