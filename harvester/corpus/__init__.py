"""From stored pages to a corpus and its products."""
