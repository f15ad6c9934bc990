"""Selection experiments in which one assumption of the oracle inequalities is violated by an adjustable amount."""

from .scenarios import SCENARIOS, ScenarioResult, simulate_scenario

__all__ = ["SCENARIOS", "ScenarioResult", "simulate_scenario"]
