"""Break English text into words, figures and offers, and match one text with another."""
