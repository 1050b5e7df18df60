# R from CSV to scores: Rscript peer_prcomp.R INPUT K OUTPUT
library(data.table)
arguments <- commandArgs(trailingOnly = TRUE)
table <- fread(arguments[1], data.table = FALSE)
numeric <- vapply(table, is.numeric, TRUE)
scores <- prcomp(as.matrix(table[numeric]), rank. = as.integer(arguments[2]))$x
fwrite(c(table[!numeric], as.data.frame(scores)), arguments[3])
