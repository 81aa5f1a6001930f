"""Compare lessonrun's marks with those that nbgrader or otter gave."""
