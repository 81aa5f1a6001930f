"""Read a class list as spreadsheets and learning management systems save it."""
