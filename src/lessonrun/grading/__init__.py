"""From a pile of submissions to grades: collect, grade, review, report, export."""
