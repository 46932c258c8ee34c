# Fit each norm of a long table with lme4, as the paper does, and write FOLDER/fit.csv.
# With "blups", also write each cell's BLUP and conditional SD to FOLDER/blups.csv.
# Usage: Rscript scripts/lme4.R RATINGS.csv FOLDER [blups]
suppressPackageStartupMessages({
  library(data.table)
  library(lme4)
})
arguments <- commandArgs(trailingOnly = TRUE)
input <- fread(arguments[1], na.strings = NULL, colClasses = c(model = "character", norm = "character", word = "character"))
input[, pair := .GRP, by = .(word, model)]
control <- lmerControl(optimizer = "bobyqa", calc.derivs = FALSE, check.conv.singular = "ignore")
models <- lapply(split(input, by = "norm"), function(part) {
  lmer(rating ~ (1 | word) + (1 | model) + (1 | pair), part, control = control)
})

describe <- function(m) {
  v <- VarCorr(m)
  list(n_obs = nobs(m), intercept = unname(fixef(m)), reml_criterion = REMLcrit(m), var_trait = v$word[1],
       var_bias = v$model[1], var_idiosyncrasy = v$pair[1], var_residual = sigma(m)^2)
}
fwrite(rbindlist(lapply(models, describe), idcol = "norm"), file.path(arguments[2], "fit.csv"))

if (identical(arguments[3], "blups")) {
  predict_cells <- function(m) {
    effects <- ranef(m, condVar = TRUE)$pair
    list(pair = as.integer(rownames(effects)), blup = round(effects[[1]], 6), se = round(sqrt(c(attr(effects, "postVar"))), 6))
  }
  cells <- merge(unique(input[, .(norm, pair, model, word)]), rbindlist(lapply(models, predict_cells), idcol = "norm"), by = c("norm", "pair"))
  fwrite(cells[, !"pair"], file.path(arguments[2], "blups.csv"))
}
