"""The commands that need no running simulator, and the files that ship with the project."""

import re

import pytest
from check_layers import is_allowed
from harness import ROOT, hilsense


def test_init_writes_a_file_that_checks_however_it_is_saved(tmp_path):
    file = tmp_path / "rig.yaml"
    hilsense("init", file)
    expected = hilsense("check", file).stdout
    assert "sensors.car/imu.latency: 0.0002 s" in expected
    assert re.search(r"tcp://127.0.0.1:5555 +2 +1100 +\S+ kB/s", expected)
    text = file.read_text()
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be"):
        file.write_bytes(
            text.replace("\n", "\r\n").replace("type: imu", "type: IMU").encode(encoding)
        )
        assert hilsense("check", file).stdout == expected


@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name
)
def test_examples_load_without_warnings(example):
    assert hilsense("check", example).stderr == ""


def test_devices_describes_this_machine():
    assert re.match(r"(GPU 0|No GPU): \S", hilsense("devices").stdout)


def test_the_layer_check_refuses_what_it_should():
    assert is_allowed("sim/plan/load.cpp", "kernels/program.h")
    assert is_allowed("sim/plan/plan.h", "sim/transport/keys.h")
    assert not is_allowed("sim/plan/plan.h", "sim/transport/zmq/publisher.h")
    assert not is_allowed("sim/wire/header.h", "zmq.hpp")
    assert not is_allowed("sim/publish/endpoint.h", "sim/plan/plan.h")
    assert not is_allowed("sim/client/subscriber.h", "sim/formats/config/node.h")
    assert not is_allowed("sim/client/subscriber.h", "kernels/program.h")
    assert not is_allowed("sim/bridges/session.h", "hilsense/simulator.h")
    assert not is_allowed("kernels/gpu.h", "kernels/probes/probes.h")
    assert not is_allowed("models/imu.h", "kernels/program.h")
    assert not is_allowed("kernels/run_instance.h", "models/imu.h")
    assert not is_allowed("sim/plan/load.cpp", "cuda_runtime_api.h")
    assert not is_allowed("sim/plan/load.cpp", "boost/program_options.hpp")
