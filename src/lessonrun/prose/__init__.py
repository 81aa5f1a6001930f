"""Judge text against criteria."""
