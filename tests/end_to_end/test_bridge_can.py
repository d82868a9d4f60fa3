"""The CAN bridge, judged by cantools, python-can and autosar-e2e."""

import functools
import json
import operator
import os
import pty
import time
import tty

import can
import e2e
import numpy as np
import pytest
from can_peer import DBC, decoded, encoded, open_slcan, until_closed
from harness import eventually, hilsense
from peers import start_bridge, wait_for_news

from hilsense import Control, Simulator, Subscriber, run_test

SENSORS = {
    "platforms": {"car": {"trajectory": {"turntable": {"rate": "-30 deg/s"}}}},
    "sensors": {"esp": {"type": "imu", "rate": 100, "platform": "car"}},
    "variables": {
        "ramp": {"unit": "K", "points": [[0, 300], [1, 400]]},
        "load": {"points": [[0, 0], [1, 4e9]]},
        "v": {"unit": "V", "initial": [1, 2, 3, 99]},
        "speed": {"unit": "rad/s"},
        "valves": {"count": 2},
    },
}
RIG = "".join(f"{key}: {json.dumps(value)}\n" for key, value in SENSORS.items())
YAW = {"signals": {"YawRate": "esp.gyro.z"}, "counter": "Alive"}


@pytest.fixture
def bus_rig(tmp_path):
    def write(bus, dbc=DBC, **more):
        (tmp_path / "car.dbc").write_bytes(dbc.encode("cp1252"))
        bridge = {"protocol": "can", "to": f"slcan:pty:{tmp_path}/can", "dbc": "car.dbc"}
        rig = SENSORS | {"bridges": {"body": bridge | {"wait_for_peer": True} | bus}} | more
        (tmp_path / "rig.yaml").write_text(json.dumps(rig))
        return tmp_path / "rig.yaml"

    return write


@pytest.fixture
def capture(bus_rig, tmp_path):
    """Runs for a simulated second, and gives what python-can received and the run's log."""

    def run(bus, speed="max", **more):
        with Simulator(bus_rig(bus, **more), duration="1s", speed=speed) as simulator:
            frames = until_closed(open_slcan(f"{tmp_path}/can"))
            simulator.process.wait()
        return frames, simulator.log

    return run


@pytest.mark.parametrize("speed", ["max", 1])
def test_values_arrive_in_the_dbcs_units(capture, speed):
    signals = {"YawRate": "esp.gyro.z", "Accel": "esp.accel.z", "Mode": 9}
    frames, _ = capture(
        {"send": {"Yaw": {"signals": signals, "counter": "Alive", "on_dropout": "hold"}}}, speed
    )
    steady = {"YawRate": -30, "Accel": 1, "Mode": 9, "Spare": 77, "Crc": 0}
    assert len(frames) == 50
    for i, values in list(enumerate(decoded(frames, "Yaw")))[5:]:
        assert values == pytest.approx(steady | {"Alive": i % 16})


def test_an_extended_fd_frame_carries_floats_of_its_own_instant(capture):
    send = {"Floats": {"every": "10 ms", "signals": {"Single": "ramp", "Double": "ramp"}}}
    frames, _ = capture({"send": send, "data_bitrate": "2 Mbit/s"})
    assert all(frame.is_extended_id and frame.is_fd and frame.bitrate_switch for frame in frames)
    values = decoded(frames, "Floats")
    assert [one["Double"] for one in values] == pytest.approx(300 + np.arange(100))
    assert [one["Single"] for one in values] == pytest.approx(26.85 + np.arange(100))


def test_an_array_fills_numbered_signals_on_pages_that_take_turns(capture):
    frames, _ = capture({"send": {"Paged": {"every": "125 ms", "signals": {"V*": "v"}}}})
    assert decoded(frames, "Paged") == 2 * [
        {"Page": 0, "V1": 1000},
        {"Page": 1, "V2": 2000},
        {"Page": 2, "Sub": 0, "V3": 3000},
        {"Page": 2, "Sub": 1, "V10": 65535},
    ]


def rest(data, skipped):
    return bytes(data[skipped:])


def low(data, width):
    return int.from_bytes(data[:width], "little")


IDS = bytes(range(10, 26))
CHECKSUMS = [
    (8, {"kind": "crc8_j1850"}, lambda d: d[0] == e2e.crc.calculate_crc8(rest(d, 1))),
    (8, {"kind": "crc8_h2f"}, lambda d: d[0] == e2e.crc.calculate_crc8_h2f(rest(d, 1))),
    (16, {"kind": "crc16_ccitt"}, lambda d: low(d, 2) == e2e.crc.calculate_crc16(rest(d, 2))),
    (16, {"kind": "crc16_arc"}, lambda d: low(d, 2) == e2e.crc.calculate_crc16_arc(rest(d, 2))),
    (32, {"kind": "crc32"}, lambda d: low(d, 4) == e2e.crc.calculate_crc32(rest(d, 4))),
    (32, {"kind": "crc32_p4"}, lambda d: low(d, 4) == e2e.crc.calculate_crc32_p4(rest(d, 4))),
    (64, {"kind": "crc64"}, lambda d: low(d, 8) == e2e.crc.calculate_crc64(rest(d, 8))),
    (
        8,
        {"kind": "e2e_p01", "data_id": "0x1234"},
        lambda d: e2e.p01.e2e_p01_check(d, 0x1234) and d[1] < 15,
    ),
    (8, {"kind": "e2e_p02", "data_id": list(IDS)}, lambda d: e2e.p02.e2e_p02_check(d, IDS)),
    (16, {"kind": "e2e_p05", "data_id": "0x1234"}, lambda d: e2e.p05.e2e_p05_check(d, 0x1234)),
    (
        32,
        {
            "kind": "crc",
            "polynomial": "0x04C11DB7",
            "reflected": True,
            "initial": "0xFFFFFFFF",
            "final_xor": "0xffffffff",
            "bytes": "8-11",
        },
        lambda d: low(d, 4) == e2e.crc.calculate_crc32(bytes(d[8:12])),
    ),
    (8, {"kind": "xor"}, lambda d: functools.reduce(operator.xor, d) == 0),
    (
        8,
        {"kind": "sum", "before": [3, "0xE8"], "after": 16},
        lambda d: d[0] == (sum(d[1:]) + 251) % 256,
    ),
]


@pytest.mark.parametrize(("bits", "checksum", "holds"), CHECKSUMS)
def test_checksums_hold_until_a_fault_spoils_them(capture, bits, checksum, holds):
    name = "Guarded" + ("" if bits == 8 else str(bits))
    message = {"every": "20 ms", "signals": {"Load": "load"}, "counter": "Count"}
    frames, _ = capture(
        {"send": {name: message | {"checksum": checksum | {"signal": f"Crc{bits}"}}}},
        faults=[{"message": name, "kind": "bad_checksum", "from": 0.8}],
    )
    assert [bool(holds(frame.data)) for frame in frames] == [True] * 40 + [False] * 10


@pytest.mark.parametrize(
    ("fault", "counts", "told"),
    [
        ({"kind": "stuck_counter"}, [0, 1, 2, 2, 2, 2, 3, 4, 5, 6], ""),
        ({"kind": "dropout"}, [0, 1, 2, 6, 7, 8, 9], "3 frames were removed by faults"),
        ({"kind": "delay", "delay": 0.25}, [0, 1, 2, 3, 6, 4, 7, 5, 8, 9], ""),
        ({"kind": "dropout", "duration": 0.05, "every": 0.2}, [0, 1, 2, 4, 6, 7, 8, 9], ""),
    ],
)
def test_bus_faults(capture, fault, counts, told):
    frames, log = capture(
        {"send": {"Yaw": YAW | {"every": "100 ms"}}},
        faults=[{"message": "Y*", "from": 0.3, "until": 0.6} | fault],
    )
    assert [one["Alive"] for one in decoded(frames, "Yaw")] == counts
    assert told in log


@pytest.mark.parametrize(
    ("policy", "during"), [("skip", []), ("invalid", [-8192 * 0.05] * 2), ("hold", [-30] * 2)]
)
def test_what_a_dropout_becomes(capture, policy, during):
    frames, _ = capture(
        {"send": {"Yaw": YAW | {"every": "200 ms", "on_dropout": policy}}},
        faults=[{"sensor": "esp", "kind": "dropout", "from": 0.3, "until": 0.7}],
    )
    assert [one["YawRate"] for one in decoded(frames, "Yaw")] == pytest.approx(
        [-30, -30, *during, -30]
    )


@pytest.mark.parametrize("speed", ["max", 1])
def test_the_dropout_of_one_sample_reaches_the_bus(capture, speed):
    loose = {"sensor": "esp", "kind": "dropout", "from": 0.2, "duration": "10 ms", "every": 0.4}
    send = {"Yaw": YAW | {"every": "200 ms", "on_dropout": "invalid"}}
    frames, _ = capture({"send": send}, speed, faults=[loose])
    rates = [one["YawRate"] for one in decoded(frames, "Yaw")]
    assert rates[1::2] == pytest.approx([-8192 * 0.05] * 2)
    assert speed == 1 or rates[::2] == [-30] * 3


def test_a_signal_has_its_start_value_until_the_first_sample_is_due(capture):
    send = {"Yaw": {"every": "200 ms", "signals": {"Spare": "late.values", "Mode": "Boost"}}}
    send["Yaw"]["on_dropout"] = "invalid"
    late = {"type": "analog", "rate": 100, "latency": 0.3, "signal": {"constant": 5}}
    dbc = DBC + 'VAL_ 288 Mode 0 "Off" 6 "Boost" ;\n'
    frames, log = capture({"send": send}, dbc=dbc, sensors={"late": late})
    values = decoded(frames, "Yaw")
    assert [(one["Spare"], one["Mode"]) for one in values] == [(77, 6)] * 2 + [(5, 6)] * 3
    assert "Yaw.Spare: it has no unit, so it is taken as V" in log


@pytest.mark.parametrize(
    ("bus", "faults", "cause"),
    [
        ({}, [{"message": "Yaw", "kind": "bad_checksum"}], "1 fault(s) did nothing"),
        ({"receive": {"Command.Speed": "speed"}}, [], "no message of 'receive' came"),
    ],
)
def test_a_test_that_tests_nothing_fails(bus_rig, bus, faults, cause):
    file = bus_rig({"send": {"Yaw": YAW}, "wait_for_peer": False} | bus, faults=faults)
    assert cause in str(run_test(file, duration="0.2s", speed="max"))


def test_a_value_saturates_at_the_dbcs_limits(capture):
    fault = {"sensor": "esp", "kind": "offset", "field": "gyro", "value": 100}
    frames, log = capture({"send": {"Yaw": YAW}}, faults=[fault])
    assert "50 values were beyond their signals' limits" in log
    assert {one["YawRate"] for one in decoded(frames, "Yaw")} == {300}


def test_the_lowest_id_goes_first_and_a_full_bus_drops_the_highest(capture, bus_rig):
    # At worst, 135 bits for eight bytes and 85 for three.
    bus = {"bitrate": "20 kbit/s", "send": {"Paged": {"every": "10 ms"}, "Yaw": {"every": "10 ms"}}}
    result = hilsense("check", bus_rig(bus))
    assert "bus load 110.0% at 20 kbit/s" in result.stdout
    assert "frames with high ids will be dropped" in result.stderr
    frames, log = capture(bus)
    dropped = 100 - len(decoded(frames, "Paged"))
    assert (frames[0].arbitration_id, len(decoded(frames, "Yaw"))) == (288, 100)
    assert dropped == pytest.approx(100 - (20_000 - 13_500) / 85, abs=1.5)
    assert f"{dropped} frames were dropped, since the bus was busy" in log


def test_frames_are_spread_over_their_time_on_the_wire(bus_rig, tmp_path):
    send = {name: {"every": "1 s"} for name in ("Yaw", "Paged", "Command")}
    with Simulator(bus_rig({"bitrate": "1 kbit/s", "send": send}), duration="0.5s"):
        before = time.time()
        frames = until_closed(open_slcan(f"{tmp_path}/can"))
    assert [frame.arbitration_id for frame in frames] == [100, 288, 300]
    assert frames[1].timestamp - before > 0.095
    assert frames[2].timestamp - before > 0.095 + 0.135


RECEIVE = {"Command.Speed": "speed", "Command.Valve*": "valves"}


def test_lockstep_sends_each_steps_frames_and_takes_the_answers(bus_rig, tmp_path):
    file = bus_rig({"send": {"Yaw": YAW}, "receive": RECEIVE})
    with (
        Simulator(file, lockstep=True, wait_for=1) as simulator,
        open_slcan(f"{tmp_path}/can") as bus,
    ):
        frames = simulator.subscribe("variables/speed", "variables/valves")
        counts = []
        for step in range(5):
            if step == 3:
                simulator.control.inject(message="Yaw", kind="stuck_counter")
            simulator.control.step(0.02)
            counts += [one["Alive"] for one in decoded([bus.recv(30)], "Yaw")]
        assert counts == [0, 1, 2, 2, 2]
        bus.send(encoded("Command", Which=0, Speed=-600))
        bus.send(encoded("Command", Which=1, Valve1=4, Valve2=5))

        def latest():
            simulator.control.step(0.01)
            found = {name: frame.values[0].tolist() for name, frame in frames.newest().items()}
            return found.get("variables/valves") == [4, 5] and found

        assert eventually(latest)["variables/speed"] == pytest.approx([-20 * np.pi])


def test_a_pause_stops_the_bus_and_loses_no_cycle(bus_rig, tmp_path):
    with Simulator(bus_rig({"send": {"Yaw": {"counter": "Alive"}}}), duration="1s") as simulator:
        bus = open_slcan(f"{tmp_path}/can")
        frames = [bus.recv(30)]
        paused_ns = simulator.control.pause().time_ns
        while frame := bus.recv(0.5):
            frames.append(frame)
        assert len(frames) <= paused_ns / 20e6 + 5
        simulator.control.resume()
        frames += until_closed(bus)
    assert [one["Alive"] for one in decoded(frames, "Yaw")] == [i % 16 for i in range(50)]


@pytest.mark.parametrize("pace", ["--lockstep", "--speed=max", "--speed=0.001"])
@pytest.mark.parametrize("transport", ["shared", "socket"])
def test_a_stepped_cycle_has_the_value_of_its_own_instant(
    simulator, spawn, tmp_path, pace, transport
):
    (tmp_path / "car.dbc").write_text(DBC)
    ramp = "{unit: K, rate: 10 kHz, points: [[0, 300], [10000, 1000300]]}"
    options = [pace, "--wait-for=1", "--control=tcp://127.0.0.1:*"]
    run = simulator(f"variables: {{ramp: {ramp}}}", *options)
    spawn(
        *["bridge", "can", f"--to=slcan:pty:{tmp_path}/can", "--wait-for-peer"],
        *["--dbc", tmp_path / "car.dbc", "--connect", run.endpoint, f"--transport={transport}"],
        "--send={Floats: {every: 10 ms, signals: {Double: ramp}}}",
    )
    eventually((tmp_path / "can").exists)
    frames = []
    with (
        open_slcan(f"{tmp_path}/can") as bus,
        can.Notifier(bus, [frames.append], timeout=0.05),
        Control(run.endpoint) as control,
    ):
        eventually(lambda: frames or pace == "--lockstep")
        time_ns = control.pause().time_ns
        for length_ns in [10**7 - time_ns % 10**7, *20 * [10**8]]:
            time_ns = control.step(length_ns / 1e9).time_ns
            eventually(lambda cycles=time_ns // 10**7: len(frames) >= cycles)
    values = [one["Double"] for one in decoded(frames, "Floats")]
    assert values[-200:] == pytest.approx(300 + np.arange(len(values))[-200:], abs=1e-3)


def test_a_last_step_ends_the_bus_of_a_slow_run_at_once(bus_rig, tmp_path):
    file = bus_rig({"send": {"Yaw": {"counter": "Alive"}}})
    with Simulator(file, duration="1s", speed=0.001) as simulator:
        bus = open_slcan(f"{tmp_path}/can")
        frames = [bus.recv(30)]
        simulator.control.pause()
        simulator.control.step(1)
        frames += until_closed(bus)
    assert [one["Alive"] for one in decoded(frames, "Yaw")] == [i % 16 for i in range(50)]


def test_the_command_drives_a_serial_adapter(simulator, spawn, tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    adapter, device = pty.openpty()
    tty.setraw(device)
    run = simulator(RIG, "--wait-for=1", "--lockstep", "--control=tcp://127.0.0.1:*")
    options = ["--dbc", tmp_path / "car.dbc", "--bitrate=250kbit/s", "--connect", run.endpoint]
    spawn(
        "bridge",
        "can",
        f"--to=slcan:{os.ttyname(device)}",
        *options,
        "--send={Paged: {every: 1 s, signals: {V1: 'v[0]'}}}",
    )
    with Control(run.endpoint) as control:
        control.step(0.5)
        control.inject(message="Paged", kind="dropout")
    heard = b""
    while heard.count(b"\r") < 4:
        heard += os.read(adapter, 100)
    assert heard == b"C\rS5\rO\rt12C300E803\r"


def test_a_late_peer_gets_no_cycles_of_the_past(simulator, spawn, tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    run = simulator(RIG, "--wait-for=1", "--duration=3s")
    options = ["--dbc", tmp_path / "car.dbc", "--wait-for-peer", "--send={Yaw: {every: 100 ms}}"]
    bridge = start_bridge(spawn, run, "can", *options, to=f"slcan:pty:{tmp_path}/can")
    wait_for_news(bridge, "waiting for a peer")
    with Subscriber(run.endpoint) as frames:
        next(frame for frame in frames if frame.message.header.time_ns >= 10**9)
    assert 0 < len(until_closed(open_slcan(f"{tmp_path}/can"))) <= 20


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "YawRate : 7|14@0-",
            "YawRate : 63|14@0-",
            "car.dbc:8: Yaw.YawRate: it reaches beyond the message's 8 bytes",
        ),
        ("YawRate : 7|14@0-", "YawRate : 7|14@2-", "car.dbc:8: Yaw: expected '1' at '2- (0.05"),
        ("(0.05,0)", "(0,0)", "car.dbc:8: Yaw.YawRate: its factor is zero"),
        ("Alive : 48|4", "Alive : 4|4", "car.dbc:12: Yaw.Alive: it overlaps YawRate"),
        ('"°/s"', '"km/h"', "car.dbc:8: Yaw.YawRate: it is in 'km/h', and the value in rad/s"),
        ("288 Yaw: 8", "288 Yaw: 80", "car.dbc:7: Yaw: it has 80 bytes"),
        ("SG_ YawRate", "SG_ Yaw_Rate", "Yaw has no signal 'YawRate'; did you mean 'Yaw_Rate'?"),
        ("288 Yaw: 8", "288 YAW: 8", "has no message 'Yaw'; did you mean 'YAW'?"),
        ("BO_ 288 20;", "BO_ 288 0;", "'every' is missing, and the DBC gives Yaw no cycle time"),
    ],
)
def test_only_what_a_used_message_gets_wrong_is_refused(bus_rig, old, new, cause):
    dbc = DBC.replace(old, new)
    assert cause in hilsense("check", bus_rig({"send": {"Yaw": YAW}}, dbc), status=2).stderr
    assert not hilsense("check", bus_rig({"receive": RECEIVE}, dbc)).stderr


def test_a_wildcard_passes_over_the_signals_of_no_message(bus_rig):
    orphans = 'BO_ 3221225472 VECTOR__INDEPENDENT_SIG_MSG: 0 X\n SG_ A : 0|8@1+ (1,0) [0|0] "" X\n'
    file = bus_rig(
        {"send": {"*": {"every": "1 s"}}}, DBC.replace("BO_ 100", orphans + "BO_ 100", 1)
    )
    assert "can, 8 message(s)" in hilsense("check", file).stdout


@pytest.mark.parametrize(
    ("bus", "more", "cause"),
    [
        ({"send": {"Yaw": {"signals": {"Mode": 16}}}}, {}, "Yaw.Mode: it cannot carry 16"),
        (
            {"send": {"Yaw": {"signals": {"YawRate": "esp.giro.z"}}}},
            {},
            "esp has no 'giro'; did you mean 'gyro'?",
        ),
        (
            {"send": {"Yaw": {"signals": {"YawRate": "esp.gyro"}}}},
            {},
            "'gyro' needs one of its axes",
        ),
        (
            {"send": {"Paged": {"every": 1, "signals": {"V*": "valves"}}}},
            {},
            "it names 4 signal(s), and 'valves' has 2",
        ),
        (
            {"send": {"Yaw": {"checksum": {"signal": "Alive", "kind": "crc8_h2f"}}}},
            {},
            "its 4 bits do not fit",
        ),
        ({"receive": {"Command.Speed": "ramp"}}, {}, "'ramp' is scripted"),
        (
            {"receive": RECEIVE, "to": "pty"},
            {},
            "bridges.body.to: expected an interface such as can0, or a port as in slcan:pty",
        ),
        (
            {"receive": RECEIVE, "imu": "esp"},
            {},
            "bridges.body.imu: 'imu' applies to mavlink, ardupilot, not to can",
        ),
        (
            {"send": {"Yaw": YAW}},
            {"faults": [{"message": "Yow", "kind": "dropout"}]},
            "no bridge sends a message 'Yow'; did you mean 'Yaw'?",
        ),
        (
            {"send": {"Yaw": YAW}},
            {"faults": [{"message": "Yaw", "kind": "noise", "deviation": 1}]},
            "a message takes only",
        ),
    ],
)
def test_mistakes_are_named(bus_rig, bus, more, cause):
    assert cause in hilsense("check", bus_rig(bus, **more), status=2).stderr
