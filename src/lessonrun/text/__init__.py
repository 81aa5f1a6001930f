"""Read what people type: numbers, units and prose."""
