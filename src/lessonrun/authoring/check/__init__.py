"""Check that lessons run, match their references and score their samples."""
