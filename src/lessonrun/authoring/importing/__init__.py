"""Convert the assignments of other tools into lessons."""
