# Writes robust.json: Rscript robust.R
library(rrcov)
data(hbk, package = "robustbase")
x <- as.matrix(hbk[, 1:3])
set.seed(1)
robust <- PcaHubert(x, k = 2)
classical <- PcaClassic(x, k = 2)
jsonlite::write_json(list(
  credit = paste(
    "Artificial data of Hawkins, Bradu and Kass (1984), Technometrics 26, 197-208,",
    "as hbk in the R package robustbase (GPL >= 2). Results from rrcov", packageVersion("rrcov")
  ),
  data = unname(x),
  robust_flagged = unname(which(!robust@flag)),
  robust_centre = unname(robust@center),
  robust_eigenvalues = unname(robust@eigenvalues),
  robust_eigenvectors = unname(unclass(robust@loadings)),
  classical_flagged = unname(which(!classical@flag))
), "robust.json", digits = 10, auto_unbox = TRUE)
