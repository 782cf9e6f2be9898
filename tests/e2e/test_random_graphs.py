"""A few hundred random graphs. `python -m random_graphs` runs more, and saves those that fail."""

import onnx

from random_graphs.campaign import built_in_rules, run_trials
from random_graphs.generate import generate

SEEDS = range(300)


def test_a_seed_gives_one_valid_model():
    for seed in SEEDS:
        model = generate(seed).model
        onnx.checker.check_model(model)
        assert model == generate(seed).model


def test_results_are_substitutes_and_most_rules_fire(regraft):
    outcomes = list(run_trials(SEEDS, regraft.path, jobs=1))
    assert {outcome.seed: outcome.fault for outcome in outcomes if outcome.fault} == {}
    assert sum(outcome.feeds > 0 for outcome in outcomes) > 0.9 * len(SEEDS)
    rules = built_in_rules(regraft.path)
    fired = {rule for outcome in outcomes for rule, count in outcome.rules.items() if count}
    assert len(fired & rules) > len(rules) / 2, f"never fired: {sorted(rules - fired)}"
