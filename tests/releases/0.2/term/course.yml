roster: roster.csv
timezone: UTC
late: {penalty: 10%, slip_days: 1}
assignments:
  hw: {lessons: [lessons/hw.ipynb], submissions: in, due: "2026-03-01 17:00", groups: team}
