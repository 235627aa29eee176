"""The header of a question in Parliament, read in spite of OCR errors."""
