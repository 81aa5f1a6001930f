"""The learner's side of the class server: signing in, and sending their work."""
