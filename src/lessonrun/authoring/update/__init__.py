"""Bring a new release of a lesson into a copy that someone has worked in."""
