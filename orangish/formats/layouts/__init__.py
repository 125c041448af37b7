"""A module for each layout, from a sheet of cells to baskets or columns."""
