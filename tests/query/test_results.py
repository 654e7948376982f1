"""A result as a value."""

import math
import pickle

from eigenpose import Result

FIELDS = {
    "label": "gear",
    "angle": 12.34567,
    "sigma": 0.25,
    "status": "ambiguous",
    "distance": 0.5,
    "reason": "symmetry",
    "x": 1.0,
    "y": 2.0,
    "scale": 3.0,
    "roll": 4.0,
    "tilt": 5.0,
    "turned": 6.0,
    "speed": 7.0,
}


def test_every_field_survives_a_pickle_and_reaches_the_dict():
    result = pickle.loads(pickle.dumps(Result(*FIELDS.values())))
    assert result.to_dict() == FIELDS == {name: getattr(result, name) for name in FIELDS}


def test_a_pickle_of_the_first_release_opens():
    result = pickle.loads(b"ceigenpose\nResult\n(I0\nF12.34567\nF0.25\nVok\nF0.5\ntR.")
    assert result.reason == "" and math.isnan(result.x)
    assert repr(result) == "Result(label=0, angle=12.346, sigma=0.25, status='ok', distance=0.5)"


def test_results_are_equal_to_the_last_digit_and_nan_equals_nan():
    def refusal(distance):
        return Result(None, math.nan, math.nan, "unknown", distance, "unfamiliar")

    assert len({refusal(2.0), refusal(2.0), refusal(2.0000001)}) == 2
