"""Fitting and evaluation of the table of prior coefficients, `detectors/priors.csv`."""
