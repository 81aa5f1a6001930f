# Runs every lesson, compares its output with checkpoints/reference, and tries its sample answers.
name: Lessons
on:
  push:
  pull_request:
  schedule:
    - cron: "0 5 * * 1" # A new release of a library can break a lesson that nobody touched.
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lessonrun/checked
          key: lessonrun-${{ github.run_id }}
          restore-keys: lessonrun-
      - run: lessonrun check lessons --cached
