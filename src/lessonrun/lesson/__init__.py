"""Read a notebook into a frozen `Lesson`, and score answers against it."""
