"""A few hundred random graphs. `python -m random_graphs` runs more, and saves those that fail."""

import onnx

from judges import judge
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


def test_leaving_out_the_rules_that_a_model_cannot_need_changes_nothing(regraft, tmp_path):
    source, some, every, empty = (tmp_path / name for name in ("source.onnx", "some.onnx", "every.onnx", "no.rules"))
    empty.touch()  # With any file of the user's, all built-in rules are compiled.
    for seed in SEEDS:
        onnx.save(generate(seed).model, source)
        assert judge.optimize(regraft.path, source, some) is None
        assert judge.optimize(regraft.path, source, every, "--rules", empty) is None
        assert some.read_bytes() == every.read_bytes(), seed
