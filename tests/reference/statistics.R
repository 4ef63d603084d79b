# Writes statistics.json. Run from this folder: Rscript statistics.R
# The data are R's mtcars (Henderson and Velleman 1981) and robustbase's hbk (Hawkins, Bradu and
# Kass 1984).
X <- as.matrix(mtcars)
weights <- rep(1:4, 8)

described <- function(...) {
  fit <- FactoMineR::PCA(X, ncp = 3, graph = FALSE, ...)
  list(variable_contributions = fit$var$contrib, variable_cos2 = fit$var$cos2,
       row_contributions = fit$ind$contrib, row_cos2 = fit$ind$cos2)
}
rotated <- function(...) {
  fit <- psych::principal(X, 3, ...)
  list(loadings = unclass(fit$loadings), structure = unclass(fit$Structure),
       correlations = cor(fit$scores), scores = fit$scores, variances = unname(fit$Vaccounted[1, ]))
}
# R stops varimax early by default, and promax offers no way to say otherwise.
converged <- psych::principal(X, 3, eps = 1e-15)$loadings
kmo <- psych::KMO(cor(X))
classic <- rrcov::PcaClassic(X, k = 3, scale = TRUE)
scores <- prcomp(X, scale. = TRUE)$x[, 1:3]
anovas <- apply(scores, 2, function(score) summary(lm(score ~ factor(mtcars$gear))), simplify = FALSE)

jsonlite::write_json(list(
  versions = sapply(c("base", "FactoMineR", "psych", "rrcov"),
                    function(name) format(packageVersion(name)), simplify = FALSE),
  hawkins_bradu_kass = as.matrix(robustbase::hbk[, 1:3]),
  data = X, weights = weights, groups = mtcars$gear - 3,
  standardize = described(), center = described(scale.unit = FALSE),
  weighted = described(row.w = weights),
  varimax = rotated(rotate = "varimax", eps = 1e-15), promax = rotated(rotate = "promax"),
  promax_pattern = unclass(promax(converged)$loadings),
  kmo = kmo$MSA, kmo_by_variable = unname(kmo$MSAi),
  bartlett = psych::cortest.bartlett(cor(X), nrow(X)),
  t_squared = unname(classic@sd^2), q = unname(classic@od^2),
  eta_squared = unname(sapply(anovas, function(fit) fit$r.squared)),
  eta_squared_p = unname(sapply(anovas, function(fit) {
    pf(fit$fstatistic[1], fit$fstatistic[2], fit$fstatistic[3], lower.tail = FALSE)
  }))
), "statistics.json", digits = I(11), auto_unbox = TRUE)
