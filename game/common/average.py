from math import sqrt

from game.common.structs import JsonStruct


class Average(JsonStruct):
    """A mean and its standard error, kept as sums so that samples can be pooled."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def from_value(cls, value: float) -> Average:
        return cls(1, value, value * value)

    def __add__(self, other: Average) -> Average:
        return Average(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else 0.0

    @property
    def standard_error(self) -> float | None:
        if self.count < 2:
            return None
        return sqrt(max(self.squares - self.total * self.mean, 0) / (self.count - 1) / self.count)

    @property
    def margin(self) -> float | None:
        """Half the width of the mean's 95% interval, by Student's t."""
        return None if self.standard_error is None else compute_t_quantile(self.count - 1) * self.standard_error


def compute_t_quantile(degrees_of_freedom: int) -> float:
    """Return the 97.5th percentile of Student's t: from a table up to 4 degrees of freedom, else from a series."""
    exact_values = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}
    return (
        exact_values.get(degrees_of_freedom)
        or 1.96 + 2.372 / degrees_of_freedom + 2.823 / degrees_of_freedom**2 + 2.556 / degrees_of_freedom**3
    )
