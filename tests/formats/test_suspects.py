"""Raters and cases under headings that nobody knows."""

import numpy as np
import pandas as pd
import pytest

from duelist.formats.logs import read_log, suspects


def judged(seed, prompts, repeats, spread, bias=0.0):
    """A log of x against y, in which x's log-odds differ from prompt to prompt by `spread`."""
    rng = np.random.default_rng(seed)
    prompt = np.repeat(np.arange(prompts), repeats)
    x_first = rng.random(len(prompt)) < 0.5
    lead = spread * rng.permutation(np.linspace(-1, 1, prompts))[prompt]
    first_won = np.where(x_first, lead, -lead) + bias > rng.logistic(size=len(prompt))
    names = np.array(["y", "x"])
    return pd.DataFrame(
        {
            "left": names[x_first.astype(int)],
            "right": names[1 - x_first],
            "winner": np.where(first_won, "left", "right"),
            "blorp": prompt,
        }
    )


def found(frame, **flags):
    return read_log(frame, **flags)[None].tallies.suspects


@pytest.mark.parametrize(
    ("prompts", "repeats", "spread"), [(24, 25, 1.5), (5, 150, 1), (150, 3, 20), (8, 20, 20)]
)
@pytest.mark.parametrize("bias", [0, 1])
def test_repeats_that_agree_are_found(prompts, repeats, spread, bias):
    for seed in range(3):
        assert found(judged(seed, prompts, repeats, spread, bias)) == ("blorp",)


def test_four_prompts_that_differ_a_little_are_often_found():
    assert sum(bool(found(judged(seed, 4, 25, 1.2))) for seed in range(20)) >= 12


@pytest.mark.parametrize("bias", [0, 4])
def test_clean_logs_raise_no_alarm_however_many_columns(bias):
    for seed in range(5):
        rng, frame = np.random.default_rng(seed), judged(seed, 24, 25, 0, bias)
        noise = {f"z{values}": rng.integers(values, size=len(frame)) for values in range(4, 400, 12)}
        tied_to_order = (frame.left == "x") * 10 + rng.integers(3, size=len(frame))
        assert found(frame.assign(**noise, slot=tied_to_order)) == ()


def test_columns_that_restate_the_outcome_are_not_suspects():
    rng, frame = np.random.default_rng(0), judged(0, 24, 25, 0)
    winner = frame.left.where(frame.winner == "left", frame.right)
    wording = pd.Series(rng.integers(5, size=len(frame)))
    restated = {
        "best": winner,
        "explanation": winner + wording.astype(str),
        "s1": (frame.winner == "left") * 5 + wording,
        "w_ace": (winner == "x") * 5 + wording,
        "x_minus_y": (winner == "x") * 5 - wording,
        "Margin": (winner == "x") * 5 + wording,
    }
    assert found(frame.assign(**restated)) == ()


def test_categories_are_not_suspects():
    frame = judged(0, 24, 25, 3)
    assert found(frame, category="blorp") == found(frame, case="blorp") == ()
    assert found(frame.rename(columns={"blorp": "prompt_language"})) == ()
    assert found(judged(0, 3, 200, 3)) == ()


def test_what_a_known_sample_explains_is_not_suspect():
    frame = judged(0, 48, 25, 3)
    assert found(frame.assign(prompt=frame.blorp, blorp=frame.blorp // 2)) == ()
    assert found(frame.assign(rater=frame.index % 25)) == ("blorp",)


def test_other_shapes_of_log():
    frame = judged(0, 24, 25, 3)
    assert found(frame.value_counts().reset_index()) == ("blorp",)
    assert found(frame.assign(share=np.where(frame.winner == "left", 0.55, 0.45))) == ("blorp",)
    won = frame.winner == "left"
    pairs = {"winner": frame.left.where(won, frame.right), "loser": frame.right.where(won, frame.left)}
    assert found(frame[["blorp"]].assign(**pairs)) == ("blorp",)


def test_a_column_with_no_heading_can_be_named_as_it_is_reported(save):
    path = save(judged(0, 24, 25, 3).to_csv(header=False, index=False))
    flags = {"first": 1, "second": 2, "winner": 3}
    assert found(path, **flags) == ("column 4",)
    tallies = read_log(path, case="column 4", **flags)[None].tallies
    assert (tallies.comparisons, len(tallies.samples[0].labels), tallies.suspects) == (600, 24, ())


def test_of_a_long_log_the_busiest_pairs_are_tested_wherever_they_stand(monkeypatch):
    monkeypatch.setattr(suspects, "MOST_ROWS", 400)
    others = pd.DataFrame({"left": "x", "right": list(map(str, range(2500))), "winner": "left", "blorp": 0})
    assert found(pd.concat([others, judged(0, 24, 25, 3)])) == ("blorp",)
