"""The colours and scales that the pictures and the report share."""

# From light to dark, so that the order survives any colour blindness, and printing in grey.
SHADES = ("#bfe09a", "#6cc5b5", "#2f9dbf", "#2262a9", "#0c2060")
BELOW = ("#8a3b7a", "#c98bbd", "#f3e1ef")  # up to the value of no link
INFINITE = "#d55e00"
UNDEFINED = "#b0b0b0"
LEAST_P = 1e-250
WIDE_RATIO = 20  # of the greatest value to the least, above which a scale is logarithmic
