"""The dashboard: the only package that imports Dash."""
