"""Chart -> PDF, SVG, PNG or TIFF, by matplotlib.

The views describe each plot, and nothing here knows one from another. Lengths are in points, and
y rises to 0 at the top of the paper.
"""
