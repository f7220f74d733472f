"""The strategist's four choices, each with its reason in plain words."""

import random
from math import log2

import numpy as np

from game.engines.strips.bots.strategist import claims, knowledge
from game.engines.strips.bots.strategist.citations import CitationEstimator
from game.engines.strips.bots.strategist.forecast import SeatForecast
from game.engines.strips.moves import Move
from game.engines.strips.strip import STRIP_INDICES, STRIPS, Strip, Verdict
from game.engines.strips.views import OpenTest, SeatView

MAX_JITTER = 0.01
"""The maximum fraction by which jitter reduces a strip's value."""


class Strategist:
    def __init__(self, rng: random.Random) -> None:
        # Seeded jitter in the strips' values breaks ties, so that two strategists seldom run the same strip.
        self.jitter = 1 - MAX_JITTER / 2**16 * np.frombuffer(rng.randbytes(2 * len(STRIPS)), "<u2")

    def choose_move(self, view: SeatView) -> Move:
        forecast = SeatForecast(view)
        citation_estimator = CitationEstimator(forecast)
        publish, disclosure_reason = self._choose_disclosure(forecast, citation_estimator)
        claim, claim_reason = self._choose_claim(forecast) if view.may_claim else ("", "")
        if view.test:
            experiment, (answers, reason) = "", self._choose_answers(forecast, view.test)
        else:
            answers, (experiment, reason) = (
                (),
                self._choose_experiment(forecast, citation_estimator, will_claim=view.may_claim and not claim),
            )
        public_rules = forecast.corkboard_rules  # State only a rule that the corkboard already determines.
        return Move(
            experiment=experiment,
            answers=answers,
            publish=publish,
            hypothesis=forecast.catalogue.get_first_rule(public_rules).name
            if public_rules.bit_count() == 1 and view.config.public_hypotheses
            else "",
            notes=" ".join(filter(None, [_describe_belief(forecast), disclosure_reason, claim_reason, reason])),
            claim=claim,
            scripted=True,
        )

    def _choose_disclosure(self, forecast: SeatForecast, citation_estimator: CitationEstimator) -> tuple[bool, str]:
        result = forecast.view.desk.pending
        if result is None:
            return False, ""
        if citation_estimator.pinned_mask[STRIP_INDICES[result.strip]]:
            return False, f"Keeping {result.strip}: a rival pinned it first."
        credit = citation_estimator.estimate_credit(result.strip)
        loss = knowledge.estimate_leak_cost(forecast, result)
        estimates_text = f"it should earn ${credit:.2f} in citations, and teaching rivals would cost me ${loss:.2f}"
        if credit <= loss:
            return False, f"Hoarding {result.strip}: {estimates_text}."
        citation_estimator.mark_pinned(result.strip)
        return True, f"Publishing {result.strip}: {estimates_text}."

    def _choose_claim(self, forecast: SeatForecast) -> tuple[str, str]:
        probabilities = knowledge.compute_rule_probabilities(forecast)
        likeliest_rule = max(probabilities, key=probabilities.__getitem__)
        probability = probabilities[likeliest_rule]
        expected_value = claims.estimate_claim_now(forecast, probability)
        entropy_after_experiment = -log2(probability) - (0 if forecast.view.test else 1)
        if expected_value <= claims.estimate_claim_later(forecast, entropy_after_experiment):
            return "", ""
        return (
            likeliest_rule.name,
            f"Claiming {likeliest_rule.name}: it has a {probability:.0%} chance, which is worth ${expected_value:.2f}.",
        )

    def _choose_answers(self, forecast: SeatForecast, test: OpenTest) -> tuple[tuple[Verdict, ...], str]:
        probabilities = knowledge.compute_rule_probabilities(forecast)
        if forecast.is_rule_known:
            reason = "Answering by it."
        elif len(probabilities) == 1:
            reason = f"Only {next(iter(probabilities)).name} passes exactly half of this test, so I answer by it."
        else:
            reason = f"Answering by a vote of the {len(probabilities)} that pass exactly half of this test."
        return knowledge.compute_weighted_verdicts(probabilities, test), reason

    def _choose_experiment(
        self, forecast: SeatForecast, citation_estimator: CitationEstimator, *, will_claim: bool
    ) -> tuple[Strip, str]:
        cost = forecast.config.experiment_cost
        leak_costs = knowledge.estimate_all_leak_costs(forecast)
        information_values = knowledge.estimate_information_values(forecast, will_claim=will_claim)
        # A result whose leak cost exceeds its credit can be hoarded, so its net credit is never negative.
        credits = np.maximum(0, citation_estimator.estimate_all_credits() - leak_costs)
        expected_value = np.where(citation_estimator.pinned_mask, 0, (information_values + credits) * self.jitter)
        best_index = expected_value.argmax()
        if expected_value[best_index] <= cost:
            return "", f"Skipping: no experiment is worth more than its ${cost:.2f}."
        estimates_text = (
            f"${information_values[best_index]:.2f} in better answers and ${credits[best_index]:.2f} in citations"
        )
        return STRIPS[best_index], f"Running {STRIPS[best_index]} for ${cost:.2f}: it should bring {estimates_text}."


def _describe_belief(forecast: SeatForecast) -> str:
    if forecast.is_rule_known:
        return f"The rule is {forecast.catalogue.get_first_rule(forecast.rules).name}."
    return f"{forecast.rules.bit_count():,} rules still fit."
