"""Turns the Hindi PDFs of India's Parliament into a research corpus."""

__version__ = "0.1.0"
