"""Opening, counting and rendering pages, within limits."""
