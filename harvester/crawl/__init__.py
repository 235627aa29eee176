"""Listing a DSpace collection's Hindi PDFs, and fetching them."""
