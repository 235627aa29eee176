"""The work folder: its paths, journals, manifests and page results."""
