# The sample class. `lessonrun course course.yml --out grades` grades it.
# Paths are relative to this file. Only roster and each assignment's lessons are needed.
title: Sample course
roster: submissions/roster.csv
timezone: Europe/Paris
late: {penalty: 10%, grace: 10m, slip_days: 1}
categories:
  homework: {weight: 100, drop_lowest: 0}
assignments:
  pandas-basics:
    lessons: [lessons/pandas-basics.ipynb]
    submissions: submissions/pandas-basics.zip
    due: 2026-10-01 17:00
    category: homework
