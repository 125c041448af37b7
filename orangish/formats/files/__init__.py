"""A module for each file format and kind of frame, from bytes to a sheet of cells."""
