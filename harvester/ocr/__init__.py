"""Reading pages: the engines and their parts."""
