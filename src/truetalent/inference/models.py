"""The two kinds of fitted model. A prior file stores a dataclass of either kind by its name."""

from abc import ABC, abstractmethod

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.inference.distributions import RatePosterior, ScalarPosterior, Spread
from truetalent.inference.sample import Sample

MODEL_CLASSES: dict[str, type] = {}


class Model:
    """Fitted parameters. Defining a subclass lets prior files store it."""

    def __init_subclass__(cls) -> None:
        MODEL_CLASSES[cls.__name__] = cls


class SampleModel(Model, ABC):
    """A prior on one value per row."""

    @abstractmethod
    def update(self, sample: Sample) -> ScalarPosterior:
        """Return the posterior of each row of `sample`."""

    def predict_prior(self, sample: Sample) -> ScalarPosterior:
        """Return the distribution of the true values of `sample` before their data is seen."""
        return self.update(sample.hide_values())

    @abstractmethod
    def summarize_spread(self, sample: Sample, interval: float) -> Spread:
        """Return the spread of true values beside `sample`'s, with an `interval` of that mass."""


class EventModel(Model, ABC):
    """A prior on the rates of mutually exclusive events."""

    @abstractmethod
    def update(self, counts: FloatArray) -> RatePosterior:
        """Return the posterior given `counts`, rows by events."""

    def get_population(self, event_count: int) -> RatePosterior:
        """Return the distribution of the true rates of `event_count` events, as one row."""
        return self.update(np.zeros((1, event_count)))
