"""Cell records, results and journals: their formats, their capture and their storage."""
