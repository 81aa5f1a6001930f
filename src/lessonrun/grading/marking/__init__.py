"""What a marker decides, on the page or with a command: marks, rubric items and rulings."""
