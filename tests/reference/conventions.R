# Prints the R tools' part of conventions.json; conventions.py runs it.
X <- as.matrix(USArrests)

results <- function(standardise) {
  base <- prcomp(X, scale. = standardise)
  facto <- FactoMineR::PCA(X, scale.unit = standardise, ncp = 4, graph = FALSE)
  psych <- psych::principal(X, 4, rotate = "none", covar = !standardise,
                            cor = if (standardise) "cor" else "cov")
  list(
    prcomp = list(eigenvalues = base$sdev^2, eigenvectors = base$rotation,
                  loadings = base$rotation %*% diag(base$sdev), scores = base$x),
    factominer = list(eigenvalues = unname(facto$eig[, 1]), eigenvectors = facto$svd$V,
                      loadings = facto$var$coord, scores = facto$ind$coord),
    psych = list(eigenvalues = psych$values, loadings = unclass(psych$loadings),
                 scores = psych$scores)
  )
}

cat(jsonlite::toJSON(list(
  source = "USArrests, from R's datasets (McNeil 1977, Interactive Data Analysis)",
  versions = sapply(c("base", "FactoMineR", "psych"),
                    function(name) format(packageVersion(name)), simplify = FALSE),
  rows = rownames(X), variables = colnames(X), data = X,
  standardize = results(TRUE), center = results(FALSE)
), digits = I(12), auto_unbox = TRUE))
