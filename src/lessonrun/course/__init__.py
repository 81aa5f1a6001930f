"""A course and its rules: `course.yml`, the roster, who is who, lateness and the term's totals."""
