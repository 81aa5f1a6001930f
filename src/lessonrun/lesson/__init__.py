"""Read a notebook into a frozen `Lesson`."""
