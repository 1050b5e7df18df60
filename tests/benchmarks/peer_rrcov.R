# ROBPCA from file to scores: Rscript peer_rrcov.R IN.csv K OUT.csv
suppressMessages(library(rrcov))
arguments <- commandArgs(TRUE)
x <- as.matrix(data.table::fread(arguments[1]))
fit <- PcaHubert(x, k = as.integer(arguments[2]))
data.table::fwrite(data.frame(fit@scores, regular = fit@flag), arguments[3])
