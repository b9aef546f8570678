import numpy as np
import polars as pl
import pytest

from truetalent.value.war.skills import SKILLS, estimate_skills


@pytest.mark.parametrize("look_ahead", [True, False])
def test_estimates_equal_the_gaussian_posterior(look_ahead):
    generator = np.random.default_rng(0)
    seasons, pa = np.array([2000, 2001, 2003, 2004, 2008]), generator.uniform(50, 700, 5)
    runs = generator.normal(0, 5, 5)
    columns = dict.fromkeys(SKILLS, runs) | {f"{name}_pa": pa for name in SKILLS}
    history = pl.DataFrame({"player_id": "a", "season": seasons, **columns})
    other = history.with_columns(player_id=pl.lit("b"), fielding=-pl.col("fielding"))
    rows = estimate_skills(pl.concat([other, history]), look_ahead=look_ahead).filter(player_id="a")
    _, prior_pa, persistence = SKILLS["fielding"]
    prior = persistence ** np.abs(seasons[:, None] - seasons)
    for index in range(5):
        used = slice(None if look_ahead else index + 1)
        gain = np.linalg.solve((prior + np.diag(prior_pa / pa))[used, used], prior[index, used])
        spread = runs[index] ** 2 / (pa[index] * (pa[index] + prior_pa))
        assert rows["fielding_rate"][index] == pytest.approx(gain @ (runs / pa)[used])
        assert rows["fielding_variance"][index] == pytest.approx(
            spread * (1 - gain @ prior[index, used])
        )
