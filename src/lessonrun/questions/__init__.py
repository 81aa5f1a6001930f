"""What every kind of question shares. The kinds themselves are in `kinds`."""
