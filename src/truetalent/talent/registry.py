"""The registry of talent estimators.

Each entry names the function that fits its prior to one season's `Observations`. The functions
are named, not imported, because the command line's help reads this module.
"""

MULTI_SEASON = "multi-season"
ESTIMATORS = {
    "birnbaum": "truetalent.talent.birnbaum:fit_birnbaum_prior",
    "beta-binomial": "truetalent.talent.scalar:fit_scalar_prior",
    "dirichlet": "truetalent.talent.dirichlet:fit_dirichlet_prior",
    "multivariate": "truetalent.talent.multivariate:fit_multivariate_prior",
    # Its prior is each player's own history, so it is filtered and not fitted.
    MULTI_SEASON: None,
}
# Birnbaum's four candidate means; he solves for the first.
REGRESSION_TARGETS = ("solved", "weighted", "unweighted", "talent-weighted")
