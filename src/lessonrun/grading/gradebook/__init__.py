"""Store a class's submissions and grades, and total them."""
