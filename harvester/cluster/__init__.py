"""Batch schedulers: their dialects, job scripts, and the record of what was sent."""
