# Makes up survey.csv, and writes R's own answers for it to survey.json: Rscript survey.R
suppressMessages({library(FactoMineR); library(psych); library(GPArotation); library(jsonlite)})
set.seed(4)
n <- 80
traits <- matrix(rnorm(3 * n), n) %*% chol(matrix(c(1, .4, .2, .4, 1, .3, .2, .3, 1), 3))
items <- round(3 + traits[, rep(1:3, each = 3)] %*% diag(runif(9, .7, 1.2)) + rnorm(9 * n, sd = .6), 1)
colnames(items) <- paste0("q", 1:9)
site <- cut(traits[, 1] + rnorm(n), c(-Inf, -.5, .7, Inf), c("east", "north", "west"))
shift <- cut(traits[, 2] + rnorm(n), c(-Inf, 0, Inf), c("day", "night"))
d <- data.frame(items, site, shift, age = round(40 + 6 * traits[, 3] + rnorm(n, sd = 5)), w = round(runif(n, .3, 2), 2))
write.csv(d, "survey.csv", row.names = FALSE, quote = FALSE)

famd <- FAMD(d[1:11], ncp = 3, graph = FALSE)
pca <- PCA(d[1:12], ncp = 2, quali.sup = 10:11, quanti.sup = 12, graph = FALSE)
weighted <- PCA(items, ncp = 2, row.w = d$w, graph = FALSE)
told <- dimdesc(pca, axes = 1:2, proba = 1)
r <- cor(items)
unrotated <- with(eigen(r), vectors[, 1:3] %*% diag(sqrt(values[1:3])))
turned <- unclass(varimax(unrotated, eps = 1e-15)$loadings)
pro <- promax(turned, m = 4)
obl <- oblimin(unrotated, normalize = TRUE, eps = 1e-9, maxit = 1e5)
adequacy <- KMO(r)
known <- list(
  famd = list(eigenvalues = famd$eig[, 1], scores = famd$ind$coord[1:5, ], levels = famd$quali.var$coord),
  mca_eigenvalues = MCA(d[10:11], graph = FALSE)$eig[, 1],
  site = list(r2 = sapply(told[1:2], function(x) x$quali["site", 1]), p = sapply(told[1:2], function(x) x$quali["site", 2]),
              centroids = pca$quali.sup$coord[1:3, ]),
  age = list(r = pca$quanti.sup$cor[1, ], p = sapply(told[1:2], function(x) x$quanti["age", 2])),
  cos2 = pca$ind$cos2[1:5, ], contribution = pca$ind$contrib[1:5, ],
  weighted = list(eigenvalues = weighted$eig[, 1], contribution = weighted$ind$contrib[1:5, ]),
  eigenvalues = eigen(r)$values, communalities = rowSums(unrotated^2),
  kmo = adequacy$MSA, msa = adequacy$MSAi, bartlett = cortest.bartlett(r, n),
  varimax = list(loadings = turned, phi = diag(3)),
  promax = list(loadings = unclass(pro$loadings), phi = solve(crossprod(pro$rotmat))),
  oblimin = list(loadings = unclass(obl$loadings), phi = obl$Phi)
)
writeLines(toJSON(known, digits = I(10), auto_unbox = TRUE), "survey.json")
