"""Choosing documents, sharing them out, and running tasks in worker processes."""
