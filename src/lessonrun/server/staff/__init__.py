"""What staff do on the class server: watch the room, grade, and release marks."""
