"""The instructor's tools for making and checking lessons."""
