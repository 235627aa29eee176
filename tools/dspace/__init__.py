"""A DSpace 7.4 server on loopback, with the real one's traps and faults that can be switched on."""
