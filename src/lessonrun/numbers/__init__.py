"""Read numbers and units as people type them."""
