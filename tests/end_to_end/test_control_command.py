"""What `hilsense control` makes of the words that a shell gives it."""

import json

import pytest
from harness import DESCRIBE, hilsense

RIG = """
control: 'tcp://127.0.0.1:*'
sensors: {imu: {type: imu, rate: 100}, 'imu #2': {type: imu, rate: 100}}
"""


@pytest.fixture
def inject(simulator, subscribe):
    run = simulator(RIG, "--lockstep")
    endpoint = subscribe(run.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe").control_endpoint
    return lambda *words, **options: hilsense(
        "control", "--connect", endpoint, "inject", *words, **options
    )


def test_a_name_is_text_and_not_yaml(inject):
    reply = json.loads(inject("sensor=imu #2", "kind=dropout", "name=it's: loose").stdout)
    assert [(fault["sensor"], fault["name"]) for fault in reply["faults"]] == [
        ("imu #2", "it's: loose")
    ]


def test_a_quantity_or_a_list_may_have_spaces(inject):
    line = "sensor=imu kind=offset field=accel value=[0, 0, 1 g] duration=5 ms"
    assert json.loads(inject(*line.split()).stdout)["faults"][0]["until_ns"] == 5_000_000
    assert "'dropout' is not KEY=VALUE" in inject("sensor=imu", "dropout", status=2).stderr


def test_an_endpoint_that_takes_no_requests_is_explained(simulator):
    options = ["--connect", simulator(RIG).endpoint, "--timeout=0.2s"]
    message = hilsense("control", "status", *options, status=1).stderr
    assert "or --control names" in message and "only with --key" in message
