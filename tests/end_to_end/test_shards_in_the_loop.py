"""Requests, states, plants and bridges in a run that several processes share."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from harness import ANY_PORT, HILSENSE, PATIENCE_S, ROOT
from peers import connect, read_all
from random_bridges import Listeners

from hilsense import Control, Error, State, Subscriber

LIVE = f"""
seed: 3
control: '{ANY_PORT}'
world:
  scene:
    - {{ground: 90, position: [0, 0, -2]}}
    - {{box: [1, 1, 1], position: [3, 0, 0], platform: car}}
variables: {{cell: {{unit: V, count: 6, initial: 3.7, rate: 100}}}}
platforms: {{car: {{trajectory: live}}}}
sensors:
  imu: {{preset: adis16470, rate: 1 kHz, count: 30, platform: car, late_after: 30 s}}
  wheel: {{type: encoder, rate: 200, platform: car, late_after: 30 s}}
  daq: {{type: analog, rate: 500, count: 6, block: 2, noise: 1 mV, signal: [{{variable: cell}}],
        late_after: 30 s}}
  lidar: {{type: lidar, rate: 20, beams: {{count: 4}}, columns: 60, range_noise: 2 cm,
          late_after: 30 s}}
"""
DRONE = """
variables: {motors: {count: 4, initial: 0.8}}
platforms: {drone: {truth_rate: 100}}
plants: {quad: {type: multirotor, platform: drone, motors: motors}}
sensors:
  imu: {preset: adis16470, rate: 500, count: 9, platform: drone, late_after: 30 s}
  gnss: {preset: ublox-f9p, rate: 10, platform: drone, constellations: gps, late_after: 30 s}
"""


@pytest.fixture
def start(rig, spawn, socket_folder, backend):
    def run(count, text, *options, wait_for=1):
        words = ["run", rig(text), "--print-endpoint", f"--backend={backend}"]
        words += [f"--wait-for={wait_for}", f"--meet=ipc://{socket_folder}/meet{count}", *options]
        return [spawn(*words, f"--shard={rank}/{count}") for rank in range(count)]

    return run


def by_instance(subscriber):
    found = {}
    for frame in subscriber:
        header = frame.header
        for i in range(header.count):
            arrays = frame.arrays.values() if frame.info.type != "lidar" else []
            values = [array[:, i].tobytes() for array in arrays] or frame.message.data
            found.setdefault(
                (frame.info.sensor or frame.name, header.first_instance + i), []
            ).append((header.sample_index, header.state_age_ns, values))
    return dict(sorted(found.items()))


def drive(endpoint):
    """Gives the replies and the frames of a lockstep run of 0.2 s."""
    with Subscriber(endpoint, timeout=PATIENCE_S) as subscriber:
        with Control(endpoint, timeout=PATIENCE_S) as control:
            replies = []
            for k in range(50):
                if k == 10:
                    control.inject(sensor="imu", kind="offset", field="accel", value=2, name="a")
                    control.inject(variable="cell[1-4]", kind="stuck", name="a")
                    control.inject(sensor="lidar", kind="noise", deviation=1, duration="50 ms")
                    with pytest.raises(Error, match="no sensor"):
                        control.inject(sensor="other", kind="stuck")
                if k == 30:
                    replies.append([(f.from_ns, f.until_ns) for f in control.clear("a").faults])
                state = State("car", [k**2 / 100, 0, 0], [0, 0, 0, 1], [5 * k, 0, 0], [0, 0, 0.1])
                replies.append(
                    control.step(0.004, state, variables={"cell": k + np.arange(6)}).time_ns
                )
        return replies, by_instance(subscriber)


def test_lockstep_over_three_ranks_equals_a_single_process(start):
    options = "--lockstep", "--duration=0.2s"
    replies, frames = drive(start(1, LIVE, *options)[0].endpoint)
    ranks = start(3, LIVE, *options)
    assert drive(ranks[0].endpoint) == (replies, frames)
    assert len(frames) == 30 + 1 + 6 + 1 + 6 and len(frames["imu", 29]) == 200
    assert [(40_000_000, 120_000_000)] * 2 in replies
    for rank in ranks:
        assert " 0 topic(s)" not in rank.finish()[1]


@pytest.mark.parametrize("speed", ["max", "1"])
def test_a_plant_on_rank_0_moves_the_sensors_of_all(start, speed):
    def fly(count):
        ranks = start(count, DRONE, "--duration=0.5s", f"--speed={speed}")
        with Subscriber(ranks[0].endpoint, timeout=PATIENCE_S) as subscriber:
            return by_instance(subscriber), subscriber.end.plants[0].steps

    frames, steps = fly(1)
    assert fly(3) == (frames, steps)
    assert len(frames["imu", 8]) == 250 and steps >= 500


def test_a_pause_a_speed_and_a_fault_take_all_ranks_at_one_instant(start):
    text = "sensors: {imu: {type: imu, rate: 1 kHz, count: 3, late_after: 30 s}}"
    ranks = start(3, text, f"--control={ANY_PORT}")
    with Subscriber(ranks[0].endpoint, timeout=PATIENCE_S) as subscriber:
        stream = iter(subscriber)
        frames = [next(stream)]
        with Control(ranks[0].endpoint, timeout=PATIENCE_S) as control:
            fault = control.inject(sensor="imu", kind="offset", field="gyro", value=1).faults[0]
            control.set_speed(2)
            paused = control.pause()
            assert paused.frames_sent == 3 * -(-paused.time_ns // 10**6)
            assert control.step(0.01).frames_sent == paused.frames_sent + 30
            control.resume()
            until_ns = control.clear("*").faults[0].until_ns
            while frames[-1].header.time_ns < until_ns + 300_000_000:
                frames.append(next(stream))
            control.stop()
        frames += stream
    assert len({frame.name for frame in frames}) == 3
    for frame in frames:
        assert frame.gyro[0, 0, 0] == (fault.from_ns <= frame.header.time_ns < until_ns)
    deadlines = {}
    for frame in frames:
        if not paused.time_ns <= frame.header.time_ns < paused.time_ns + 10**7:
            assert (
                deadlines.setdefault(frame.header.time_ns, frame.header.due_ns)
                == frame.header.due_ns
            )


def test_a_bridge_on_rank_0_serves_a_sensor_of_another(start):
    text = f"""
sensors: {{imu: {{type: imu, rate: 1 kHz}}, gnss: {{type: gnss, rate: 10}}}}
bridges: {{gps: {{protocol: nmea, to: '{ANY_PORT}', wait_for_peer: true}}}}
"""
    ranks = start(2, text, "--duration=1s", "--speed=max", wait_for=0)
    address = next(line.split()[-1] for line in ranks[0].stderr if line.startswith("gps: nmea on"))
    assert read_all(connect(address)).count(b"GGA,") == 10
    assert "1 topic(s)" in ranks[1].finish()[1]


# Two ranks split `many`, and list `light` after `heavy`.
SHUFFLED = {
    "can": (
        """
  light: {type: analog, rate: 10, signal: [{constant: 1}]}
  heavy: {type: analog, rate: 1 kHz, signal: [{constant: 2}]}
  many: {type: analog, rate: 1 kHz, count: 90, noise: 9, signal: [{constant: 99}]}""",
        "dbc: a.dbc, send: {M: {every: 0.1, signals: "
        "{A: light.values, B: heavy.values, C: 'many[89].values'}}}",
    ),
    "nmea": (
        "{many: {type: gnss, rate: 10, count: 90, position: {noise: 9}}}",
        "instance: 89",
    ),
    "mavlink": (
        """
  light: {type: imu, rate: 10, gyro: {bias: 1}}
  heavy: {type: imu, rate: 100, gyro: {bias: 2}}
  many: {type: imu, rate: 100, count: 90, gyro: {noise: 1}}""",
        "",
    ),
}


@pytest.mark.parametrize("protocol", SHUFFLED)
def test_a_bridge_sends_the_same_however_ranks_order_and_split_its_topics(
    start, tmp_path, protocol
):
    signals = (f' SG_ {name} : {8 * i}|8@1+ (1,0) [0|0] "" X\n' for i, name in enumerate("ABC"))
    (tmp_path / "a.dbc").write_text("BO_ 1 M: 3 X\n" + "".join(signals))
    sensors, keys = SHUFFLED[protocol]
    port = f"slcan:{ANY_PORT}" if protocol == "can" else ANY_PORT
    bridges = {"b": {"protocol": protocol, "to": port, "wait_for_peer": True}}
    text = f"sensors: {sensors}\nbridges: {{b: {{<<: {bridges['b']}, {keys}}}}}"
    heard = []
    for count in (1, 2):
        ranks = start(count, text, "--duration=1s", "--speed=max", wait_for=0)
        heard.append(Listeners(ranks[0], bridges, tmp_path).heard()["b"])
        for rank in ranks:
            rank.finish()
    assert heard[1] == heard[0] and len(heard[0]) > 100


@pytest.mark.parametrize(
    "ask",
    [
        lambda control: control.step(0.01),
        lambda control: control.inject(sensor="imu", kind="stuck"),
    ],
    ids=["step", "inject"],
)
def test_a_request_that_waits_for_a_dead_rank_is_refused(start, ask):
    ranks = start(2, LIVE, "--lockstep")
    with (
        Subscriber(ranks[0].endpoint, timeout=PATIENCE_S),
        Control(ranks[0].endpoint, timeout=PATIENCE_S) as control,
    ):
        control.step(0.01)
        ranks[1].send_signal(signal.SIGKILL)
        ranks[1].wait()
        with pytest.raises(Error, match="the run has ended|rank 1 died"):
            ask(control)
    assert "error: rank 1 died" in ranks[0].finish(1)[1]


def test_ranks_in_two_network_namespaces_step_as_one_process(start, rig, tmp_path):
    """They are joined by a cable of their own, and the client is beside rank 0."""
    if not shutil.which("ip") or subprocess.run(["unshare", "-rn", "true"]).returncode != 0:
        pytest.skip("there are no network namespaces")
    options = "--lockstep --duration=0.2s"
    expected = drive(start(1, LIVE, *options.split())[0].endpoint)
    run = f"{HILSENSE} run {rig(LIVE)} {options} --backend=cpu --wait-for=1 --meet=tcp://192.0.2.1:5554"
    run += " --set=security.insecure=yes --publish=tcp://0.0.0.0:5555"
    far = f"""until ip link set far up 2>/dev/null; do sleep 0.01; done
ip address add 192.0.2.2/24 dev far && ip link set lo up && exec {run} --shard=1/2"""
    client = "import test_shards_in_the_loop as t; print(t.drive('tcp://192.0.2.1:5555'))"
    script = f"""set -e
ip link set lo up
unshare -n sh -c '{far}' & far=$!
while [ "$(readlink /proc/$far/ns/net)" = "$(readlink /proc/self/ns/net)" ]; do sleep 0.01; done
ip link add near type veth peer name far netns $far
ip address add 192.0.2.1/24 dev near && ip link set near up
{run} --shard=0/2 &
{sys.executable} -c "{client}"
wait"""
    paths = {"PYTHONPATH": f"{ROOT}/python:{ROOT}/tests/end_to_end"}
    result = subprocess.run(
        ["unshare", "-rn", "sh", "-c", script],
        env=os.environ | paths, capture_output=True, text=True, timeout=PATIENCE_S,
    )  # fmt: skip
    assert result.stdout.strip() == str(expected), result.stderr
