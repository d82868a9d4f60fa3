"""Scripted and live variables, their faults, and the sensors that read them."""

import numpy as np
import pytest
from harness import hilsense, read_csv

from hilsense import RefusedError, Simulator

MS = 1_000_000


@pytest.fixture
def tables(rig, tmp_path):
    """Exports a rig, and gives each topic's values as [sample][instance]."""

    def export(text, duration_s=4):
        file = rig(text)
        out = tmp_path / file.stem
        hilsense("export", file, f"--duration={duration_s}s", "--out", out)
        found = {}
        for path in out.rglob("*.csv"):
            rows = read_csv(path)
            samples = len(np.unique(rows["time_ns"]))
            found[path.stem] = rows["values"].reshape(samples, -1).squeeze()
        return found

    return export


def test_points_are_joined_by_lines_in_the_variables_own_unit(tables):
    found = tables("""
variables:
  shaft: {unit: rad/s, points: [[1 s, 0 rpm], [3 s, 1800 rpm]], rate: 10}
  gear: {points: [[0, 1], [2, 2], [2.5, 3]], interpolation: hold, rate: 10}
  jump: {points: [[1, 0], [1, 5], [2, 7]], rate: 10}
  pair: {unit: Ah, count: 2, points: [[0, [3600 A*s, 2]], [4, 500 mAh]], rate: 10}
""")
    time = np.arange(40) / 10
    assert found["shaft"] == pytest.approx(np.interp(time, [1, 3], [0, 60 * np.pi]))
    assert list(found["gear"]) == [1] * 20 + [2] * 5 + [3] * 15
    assert found["jump"] == pytest.approx(np.where(time < 1, 0, np.interp(time, [1, 2], [5, 7])))
    assert found["pair"] == pytest.approx(np.c_[1 - time / 8, 2 - 1.5 * time / 4])


def test_an_uneven_table_brings_its_units(tables, tmp_path):
    (tmp_path / "log.csv").write_text(
        "t [ms];Flow [l/min];Oil [degF]\n500;6;32\n700;12;50\n3500;0,5;212\n"
    )
    found = tables("""
variables:
  flow: {unit: m^3/s, file: log.csv, column: flow, rate: 10}
  oil: {unit: degC, file: log.csv, column: oil, rate: 10}
sensors:
  probe: {type: analog, rate: 10, unit: K, signal: [{variable: oil}]}
""")
    time = np.arange(40) / 10
    assert found["flow"] == pytest.approx(np.interp(time, [0, 0.2, 3], [6, 12, 0.5]) / 60e3)
    assert found["probe"] == pytest.approx(273.15 + np.interp(time, [0, 0.2, 3], [0, 10, 100]))


def test_channels_read_their_own_elements_or_one_in_common(tables):
    found = tables("""
variables:
  v: {unit: mV, names: [a, b, c, d], initial: [1, 2, 3, 4]}
  torque: {unit: Nm, initial: 0.2 kNm}
sensors:
  each: {type: analog, rate: 1, count: 4, signal: [{variable: v}]}
  some: {type: analog, rate: 1, count: 2, signal: [{variable: "v[2-3]"}, {variable: "v[b]"}]}
  gauge: {type: analog, rate: 1, signal: [{variable: torque, sensitivity: 10 mV/Nm}]}
""")
    assert found["each"][0] == pytest.approx([1e-3, 2e-3, 3e-3, 4e-3])
    assert found["some"][0] == pytest.approx([5e-3, 6e-3])
    assert found["gauge"][0] == pytest.approx(2)


RAMP = "variables: {x: {unit: V, count: 2, points: [[0, 0], [4, 4]], rate: 10}}\n"
TIME = np.arange(40) / 10


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("stuck", np.ones(40)),
        ("stuck, value: 500 mV", np.full(40, 0.5)),
        ("offset, value: 2", TIME + 2),
        ("scale, factor: -1", -TIME),
        ("drift, rate: 3 V/s", TIME + 3 * (TIME - 1)),
    ],
)
def test_a_fault_on_a_variable_reaches_its_topic_and_its_sensors(tables, fault, expected):
    found = tables(
        RAMP
        + "sensors: {s: {type: analog, rate: 10, block: 8, count: 2, signal: [{variable: x}]}}\n"
        f"faults: [{{variable: 'x[1]', from: 1, until: 3, kind: {fault}}}]"
    )
    wanted = np.c_[TIME, np.where((TIME >= 1) & (TIME < 3), expected, TIME)]
    assert found["x"] == pytest.approx(wanted)
    assert found["s"] == pytest.approx(wanted)


def test_noise_on_a_variable_is_the_same_for_every_reader(tables):
    found = tables("""
variables: {x: {rate: 1000}}
sensors: {s: {type: analog, rate: 500, signal: [{variable: x}]}}
faults: [{variable: x, kind: noise, deviation: 2}]
""")
    assert np.std(found["x"]) == pytest.approx(2, rel=0.06)
    assert found["s"] == pytest.approx(found["x"][::2], rel=1e-6)


class Stepped:
    """A lockstep run of one live variable `x`, which the sensor `s` reads at 100 Hz."""

    def __init__(self, backend, variable=None, sensor=None, faults=()):
        reader = {"type": "analog", "rate": 100, "count": 2, "signal": [{"variable": "x"}]}
        rig = {
            "variables": {"x": {"unit": "V", "initial": [7, 8], **(variable or {})}},
            "sensors": {"s": reader | (sensor or {})},
            "faults": list(faults),
        }
        self.simulator = Simulator(rig, lockstep=True, wait_for=1, backend=backend)
        self.frames = self.simulator.subscribe("s")
        self.control = self.simulator.control

    def write_each_step(self, values):
        for value in values:
            self.control.step(0.01, variables={"x": value})

    def finish(self):
        self.control.stop()
        return list(self.frames)

    def values(self):
        return np.concatenate([frame.values for frame in self.finish()])


@pytest.fixture
def stepped(backend):
    runs = []
    yield lambda **more: runs.append(Stepped(backend, **more)) or runs[-1]
    for run in runs:
        run.simulator.close()


def test_a_write_holds_until_the_next_even_within_a_block(stepped):
    run = stepped(sensor={"block": 6})
    run.control.step(0.02)
    run.control.step(0.015, variables={"x": [1, 2]})
    run.control.set({"x[1]": "250 mV"})
    run.control.step(0.015)
    run.control.stream(x=3)
    run.control.step(0.01)
    assert run.values().tolist() == [[7, 8], [7, 8], [1, 2], [1, 2], [1, 0.25], [3, 3]]


def test_a_stuck_variable_shows_what_was_written_meanwhile_once_it_is_free(stepped):
    fault = {"variable": "x", "instances": [0], "kind": "stuck", "from": 0.015}
    run = stepped(faults=[fault | {"duration": 0.02, "every": 0.04}], sensor={"block": 10})
    run.write_each_step(range(10))
    values = run.values()
    assert values[:, 0].tolist() == [0, 1, 1, 1, 4, 5, 5, 5, 8, 9]
    assert values[:, 1].tolist() == list(range(10))


def test_faults_on_a_variable_can_be_injected_and_cleared(stepped):
    run = stepped()
    run.write_each_step([1, 2])
    assert run.control.inject(variable="x", kind="stuck").faults[0].from_ns == 20 * MS
    run.control.step(0.005)
    run.write_each_step([3, 4])
    run.control.clear()
    run.control.inject("s", "stuck", value=9, before_adc=True, instances=[1])
    run.write_each_step([5])
    assert run.values().tolist() == [[1, 1], [2, 2], [2, 2], [2, 2], [2, 2], [5, 9]]


@pytest.mark.parametrize(("policy", "sent"), [("hold", 10), ("drop", 7)])
def test_lost_writes_make_it_stale(stepped, policy, sent):
    run = stepped(
        variable={"max_age": "25 ms", "on_stale": policy},
        faults=[{"variable": "x", "kind": "dropout", "from": 0.02, "until": 0.07}],
    )
    run.write_each_step(range(10))
    frames = run.finish()
    fresh = [frame for frame in frames if not frame.header.is_stale]
    assert len(frames) == sent
    assert [frame.values[0, 0] for frame in fresh] == [0, 1, 1, 1, 7, 8, 9]
    assert [frame.header.state_age_ns // MS for frame in fresh] == [0, 0, 10, 20, 0, 0, 0]


def test_a_bad_write_changes_nothing(stepped):
    run = stepped()
    for variables, cause in [
        ({"x": 1, "y": 2}, "there is no variable 'y'; did you mean 'x'"),
        ({"x": [1, 2, 3]}, "it has 3 value.*there are 2 element"),
        ({"x": np.nan}, "it holds nan"),
        ({"x": "3 A"}, "'A' is a unit of another dimension"),
        ({"x[2]": 1}, "'2' is not within the elements of x, 0-1"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            run.control.step(0.01, variables=variables)
    assert run.control.step(0.01).time_ns == 10 * MS
    assert run.values().tolist() == [[7, 8]]


def test_the_command_writes_values_with_their_units(stepped):
    run = stepped()
    for words in (["x=[1 mV,", "2 V]"], ["x[1]=300", "mV"]):
        hilsense("control", "set", *words, "--connect", run.control.description.control_endpoint)
        run.control.step(0.01)
    assert run.values() == pytest.approx(np.array([[1e-3, 2], [1e-3, 0.3]]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variables: {x: {unit: furlong}}", "1: variables.x.unit: 'furlong' is not a known unit"),
        ("variables: {x: {points: [[2, 0], [1, 0]]}}", "point 2: its time is before"),
        ("variables: {x: {unit: V, points: [[0, 1 A]]}}", "point 1: 'A' is a unit of another"),
        ("variables: {x: {count: 3, initial: [1, 2]}}", "it has 2 values, and 'count' is 3"),
        ("variables: {x: {points: [[0, 0]], max_age: 1}}", "no effect on a variable with 'points'"),
        ("variables: {x: {count: 1e6}, y: {count: 1e7}}", "it must be at most 1000000"),
        (
            RAMP + "sensors: {s: {type: analog, rate: 1, signal: [{variable: z}]}}",
            "2: sensors.s.signal.0.variable: there is no variable 'z'; did you mean 'x'?",
        ),
        (
            RAMP + "sensors: {s: {type: analog, rate: 1, signal: [{variable: x}]}}",
            "it names 2 elements, and the sensor has 1",
        ),
        (
            RAMP + "sensors: {s: {type: analog, rate: 1, unit: A, signal: [{variable: 'x[0]'}]}}",
            "it is in V, and the sensor in A",
        ),
        (RAMP + "sensors: {variables/s: {type: imu, rate: 1}}", "under 'variables/' are reserved"),
        (RAMP + "faults: [{variable: x, kind: dropout}]", "this one is scripted"),
        (RAMP + "faults: [{variable: x, kind: delay, delay: 1}]", "a variable takes only stuck,"),
        (RAMP + "faults: [{sensor: x, kind: stuck}]", "give it as 'variable'"),
    ],
)
def test_mistakes_are_named(rig, text, cause):
    assert cause in hilsense("check", rig(text), status=2).stderr


def test_a_file_extends_another_whose_paths_stay_its_own(tables, tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/x.csv").write_text("time,x\n0,1\n1,3\n")
    (tmp_path / "base/rig.yaml").write_text("variables: {x: {file: x.csv, rate: 1}}")
    assert list(tables("extends: base/rig.yaml\nvariables: {x: {rate: 2}}", 1.5)["x"]) == [1, 2, 3]
    (tmp_path / "loop.yaml").write_text("extends: loop.yaml")
    assert (
        "loop.yaml:1: extends: it makes a circle"
        in hilsense("check", tmp_path / "loop.yaml", status=2).stderr
    )
