"""From a file to labelled results: reading, fitting, tables, figures and exports."""
