"""From a file to labelled results: reading, fitting, tables, figures and exports."""

__version__ = "0.2.0"
