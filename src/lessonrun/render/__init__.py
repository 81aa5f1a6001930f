"""Turn Markdown, maths and templates into safe HTML."""
