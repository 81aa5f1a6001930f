"""What lessonrun writes down: cell records and results, their capture and their storage."""
