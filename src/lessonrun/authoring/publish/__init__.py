"""Write a lesson as one read-only HTML page that needs no other file and runs no script."""
