"""The class server: it keeps the keys, judges answers, and stores each learner's work."""
