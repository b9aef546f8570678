"""Phil Birnbaum's subsampling estimate of the spread of talent (2019).

He cuts every player to the same number of trials, so that the Palmer/Tango variance subtraction
applies. The draws are hypergeometric, so the average over many repeats has a closed form.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from truetalent.arrays import FloatArray, IntArray
from truetalent.inference.distributions import ScalarPosterior, Spread, compute_luck_share
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample, bound_deviation

# Birnbaum's four candidate means; he solves for the first.
REGRESSION_TARGETS = ("solved", "weighted", "unweighted", "talent-weighted")
DEFAULT_SAMPLE_SIZE = 20


@dataclass(frozen=True)
class BirnbaumPrior(SampleModel):
    """The subsamples' variances, their difference's standard error, and the candidate means."""

    observed_variance: float
    luck_variance: float
    standard_error: float
    sample_size: float
    mean: float
    mean_variance: float
    # In the order of `REGRESSION_TARGETS`.
    candidate_means: tuple[float, ...]

    @property
    def talent_variance(self) -> float:
        """Zero where luck alone explains the observed variance."""
        return max(self.observed_variance - self.luck_variance, 0.0)

    def update(self, sample: Sample) -> ScalarPosterior:
        """Regress each row to the mean. The variance allows for the error in the spread."""
        trial_variance = self.luck_variance * self.sample_size
        regression = _compute_regression(sample.trials, self.talent_variance, trial_variance)
        # The mean of the talent variance's normal likelihood, truncated at zero.
        ratio, normal = self.talent_variance / self.standard_error, NormalDist()
        variance = self.talent_variance + self.standard_error * normal.pdf(ratio) / normal.cdf(
            ratio
        )
        return ScalarPosterior(
            sample.values + regression * (self.mean - sample.values),
            variance * _compute_regression(sample.trials, variance, trial_variance)
            + regression**2 * self.mean_variance,
            "beta" if sample.is_binomial else "normal",
        )

    def summarize_spread(self, sample: Sample, interval: float) -> Spread:
        """Return the SDs at the subsample size, as the article reports them."""
        variance = self.talent_variance
        return Spread(
            self.observed_variance**0.5,
            self.luck_variance**0.5,
            variance**0.5,
            *bound_deviation(variance, self.standard_error, interval),
            self.luck_variance * self.sample_size / variance if variance > 0 else None,
            self.mean,
        )


def _compute_regression(
    trials: FloatArray, talent_variance: float, trial_variance: float
) -> FloatArray:
    return np.asarray(compute_luck_share(trials * talent_variance, trial_variance))


def simulate_variances(
    counts: IntArray, trial_values: FloatArray, size: int, repeats: int, seed: int
) -> tuple[float, float]:
    """Average the observed and luck SDs over random subsamples, and return their squares.

    `counts` has each row's number of trials of each of `trial_values`.
    """
    generator = np.random.default_rng(seed)
    sums, squares, trial_squares = np.zeros((3, repeats))
    # Sorted rows make the draws independent of the input's order.
    for row in counts[np.lexsort(counts.T)]:
        draws = generator.multivariate_hypergeometric(row, size, size=repeats) / size
        means = draws @ trial_values
        sums += means
        squares += means**2
        trial_squares += draws @ trial_values**2
    count = len(counts)
    observed = (squares - sums**2 / count) / (count - 1)
    luck = (trial_squares / count - (sums / count) ** 2) / size
    return float(np.sqrt(observed.clip(0)).mean() ** 2), float(np.sqrt(luck.clip(0)).mean() ** 2)


def fit_subsample_prior(
    sample: Sample,
    size: int = DEFAULT_SAMPLE_SIZE,
    regress_to: str = "solved",
    variances: tuple[float, float] | None = None,
) -> BirnbaumPrior:
    """Fit to rows of at least `size` trials, in the exact limit unless given `variances`."""
    count = len(sample.values)
    values, trials = sample.values, sample.trials
    squares = (values - values.mean()) ** 2
    subsampling = sample.within_variance / size * (trials - size) / (trials - 1)
    observed_terms = squares * count / (count - 1) + subsampling
    luck_terms = (sample.within_variance + squares) / size
    observed, luck = variances or (float(observed_terms.mean()), float(luck_terms.mean()))
    # Without any variation, the smoothed pooled variance keeps the intervals open.
    luck = luck if luck * size > 1e-6 * sample.trial_variance else sample.trial_variance / size
    standard_error = max(
        float((observed_terms - luck_terms).std(ddof=1)) / count**0.5,
        luck * size * (2 / float(trials @ trials)) ** 0.5,
    )
    regression = _compute_regression(trials, max(observed - luck, 0), luck * size)
    reliability = 1 - regression if observed > luck else trials
    weights = {
        # The mean at which regression leaves the league's rate unchanged.
        "solved": trials * regression,
        "weighted": trials,
        "unweighted": np.ones(count),
        # The mean that equals the trial-weighted mean of the estimates.
        "talent-weighted": trials * reliability,
    }
    means = {name: float(np.average(values, weights=weight)) for name, weight in weights.items()}
    mean_variance = luck * size / float(trials @ regression)
    return BirnbaumPrior(
        observed,
        luck,
        standard_error,
        size,
        means[regress_to],
        mean_variance,
        tuple(means.values()),
    )
