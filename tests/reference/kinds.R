# Writes kinds.json. Run from this folder: Rscript kinds.R
# The tables are simulated here, but for R's mtcars (Henderson and Velleman 1981).
set.seed(7)
treated <- rep(0:1, 4)
level <- exp(rnorm(300, 4, 2))
effect <- ifelse(runif(300) < 0.15, rnorm(300, 0, 1.2), 0)
depth <- exp(rnorm(8, 0, 0.4))
counts <- sapply(1:8, function(i) rnbinom(300, mu = depth[i] * level * exp(effect * treated[i]), size = 25))
genes <- edgeR::DGEList(counts, group = treated)
genes <- edgeR::calcNormFactors(genes[edgeR::filterByExpr(genes), , keep.lib.sizes = FALSE])
whole <- edgeR::calcNormFactors(edgeR::DGEList(counts), method = "RLE")$samples

place <- seq(0, 1, length.out = 24)
species <- sapply(runif(12), function(best) rpois(24, 30 * runif(1) * exp(-30 * (place - best)^2)))
hellinger <- vegan::decostand(species, "hellinger")
zone <- factor(c("low", "mid", "high")[1 + floor(2.99 * place)])
side <- factor(rep(c("east", "west"), 12))
test <- vegan::adonis2(hellinger ~ zone, method = "euclidean", permutations = 0)
spread <- vegan::betadisper(dist(hellinger), zone, type = "centroid", bias.adjust = TRUE)

cars <- data.frame(mtcars[c("mpg", "hp", "wt")], lapply(mtcars[c("cyl", "gear", "am", "vs")], function(x) factor(paste0("n", x))))
mixed <- FactoMineR::FAMD(cars, ncp = 3, graph = FALSE)
mca <- FactoMineR::MCA(cars[4:7], ncp = 2, graph = FALSE)
clusters <- FactoMineR::HCPC(FactoMineR::PCA(mtcars, ncp = 3, graph = FALSE), nb.clust = 4, graph = FALSE, order = FALSE)

items <- mtcars[c("mpg", "disp", "hp", "wt")]
alpha <- psych::alpha(items, keys = c(-1, 1, 1, 1))
oblimin <- GPArotation::oblimin(unclass(psych::principal(mtcars, 3, rotate = "none")$loadings), eps = 1e-7, maxit = 1e4)
spectra <- outer(runif(6, 0.8, 1.2), sin(1:15 / 3) + 2) + runif(6) + matrix(rnorm(90, 0, 0.02), 6)

jsonlite::write_json(list(
  versions = sapply(c("edgeR", "vegan", "FactoMineR", "psych", "GPArotation", "pls"),
                    function(name) format(packageVersion(name)), simplify = FALSE),
  counts = t(counts), size_factors = whole$lib.size * whole$norm.factors,
  count_scores = unname(prcomp(t(edgeR::cpm(genes, log = TRUE)))$x[, 1]),
  species = species, zone = zone, side = side, species_eigenvalues = unname(vegan::rda(hellinger)$CA$eig),
  permanova = list(r_squared = test$R2[1], f = test$F[1]), spread_f = anova(spread)$`F value`[1],
  cars = as.list(cars), mixed_eigenvalues = unname(mixed$eig[, 1]), mixed_contributions = unname(mixed$var$contrib),
  mixed_levels = list(names = rownames(mixed$quali.var$coord), at = unname(mixed$quali.var$coord)),
  mca_percent = unname(mca$eig[, 2]), mca_contributions = unname(mca$var$contrib),
  mtcars = as.list(mtcars), clusters = as.integer(clusters$data.clust[rownames(mtcars), "clust"]),
  alpha = alpha$total$raw_alpha, alpha_without = alpha$alpha.drop$raw_alpha, item_rest = alpha$item.stats$r.drop,
  oblimin = unname(unclass(oblimin$loadings)), spectra = spectra, msc = unname(unclass(pls::msc(spectra)))
), "kinds.json", digits = I(11), auto_unbox = TRUE)
