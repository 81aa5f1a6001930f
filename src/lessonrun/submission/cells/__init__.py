"""Work out which of a submission's cells is which of the lesson's."""
