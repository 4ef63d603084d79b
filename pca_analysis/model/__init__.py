"""Dataset + ModelSettings -> Fit, and new rows put through a fit."""
