"""Reads born-digital pages from the glyphs that they draw."""
