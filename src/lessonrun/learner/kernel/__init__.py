"""What runs in the learner's kernel: recording cells, checking code, and the fallback forms."""
