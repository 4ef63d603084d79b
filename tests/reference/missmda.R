# Writes missmda.json from simulated tables: Rscript missmda.R
library(missMDA)
set.seed(1)
case <- function(n, p, k, scaled, weighted = FALSE) {
  x <- matrix(rnorm(n * k), n) %*% matrix(rnorm(k * p), k) + rnorm(n * p, sd = 0.5)
  x <- round(t(t(x) * runif(p, 1, 4) + 10), 2)
  x[sample(n * p, n * p %/% 7)] <- NA
  w <- if (weighted) sample(1:4, n, replace = TRUE) else rep(1, n)
  filled <- imputePCA(x, ncp = k, scale = scaled, row.w = w / sum(w), threshold = 1e-14,
                      maxiter = 1e5)$completeObs
  list(data = x, components = k, scaled = scaled, weights = w, filled = t(filled)[is.na(t(x))])
}
jsonlite::write_json(list(
  credit = paste("Results from missMDA", packageVersion("missMDA")),
  cases = list(
    tall = case(30, 7, 2, TRUE), unscaled = case(30, 7, 2, FALSE),
    weighted = case(30, 8, 3, TRUE, TRUE), wide = case(10, 21, 2, TRUE)
  )
), "missmda.json", digits = 10, auto_unbox = TRUE, na = "null")
