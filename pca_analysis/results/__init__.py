"""Fit + ResultSettings -> Analysis, with its statistics, advice and findings in words."""
