"""A second file that describes the samples."""
