"""The path from a submission to its grades: plan, execute, judge."""
