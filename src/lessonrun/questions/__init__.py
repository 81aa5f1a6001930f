"""Question kinds. Each is a spec whose `judge` is a pure function of an answer and evidence."""
