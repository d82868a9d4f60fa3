"""What an autopilot gets beyond one sensor of each kind, and the relay to a ground station."""

import math

import pytest
from harness import ANY_PORT
from peers import ORIGIN, connect, start_bridge, udp_peer, wait_for_news
from pymavlink.dialects.v20 import common as mavlink
from pytest import approx
from test_bridge_lockstep import LOCKSTEP
from test_bridge_mavlink import BAROMETRIC, MAGNETIC, Autopilot, having

ACCEL, GYRO, AIRSPEED = 0x7, 0x38, 0x400
SPARES = """
sensors:
  a: {type: imu, rate: 250, accel: {bias: [1, 0, 0]}}
  b: {type: imu, rate: 250, accel: {bias: [2, 0, 0]}}
  c: {type: imu, rate: 500, accel: {bias: [3, 0, 0]}}
  m0: {type: magnetometer, rate: 50}
  m1: {type: magnetometer, rate: 25}
  p0: {type: barometer, rate: 50}
  p1: {type: barometer, rate: 10}
faults:
  - {sensor: a, kind: dropout, from: 0.2 s, until: 0.4 s}
  - {sensor: b, kind: dropout, field: gyro, from: 0.6 s, until: 0.7 s}
  - {sensor: b, kind: dropout, from: 0.8 s, until: 0.9 s}
"""
# Heading 30 degrees north of east, and moving east at 20 m/s, 4 m above a floor.
FLIGHT = (
    ORIGIN
    + """
  wind: {velocity: [-5, 0, 0]}
  scene: [{box: [500, 500, 2], position: [0, 0, -5]}]
platforms:
  p: {truth_rate: 50, rpy: [0, 0, 30 deg], trajectory: {line: {velocity: [17.320508, -10, 0]}}}
sensors:
  imu: {type: imu, rate: 250, platform: p}
  pitot: {type: airspeed, rate: 50, platform: p}
  flow: {type: optical_flow, rate: 50, platform: p}
  gnss: {type: gnss, rate: 10, platform: p, second_antenna: {position: [0, 1, 0]}}
  down: {type: range, rate: 10, platform: p, mount: {rpy: [0, 90 deg, 0]}, min_range: 0.3,
         max_range: 12, fov: 4 deg, noise: 3 cm}
"""
)


@pytest.fixture
def heard(simulator, spawn):
    """Every message of a second in its order, and what the bridge said."""

    def listen(rig, *options, pace=("--speed=max",), to=ANY_PORT, say=lambda link: None):
        run = simulator(rig, "--wait-for=1", "--duration=1s", *pace)
        bridge = start_bridge(spawn, run, "mavlink", "--wait-for-peer", *options, to=to)
        autopilot = Autopilot(connect(bridge.endpoint))
        say(autopilot.link)
        with autopilot.peer:
            return list(autopilot.messages), bridge.finish()[1]

    return listen


def only(kind, messages):
    return [one for one in messages if one.get_type() == kind]


@pytest.mark.parametrize("pace", [("--speed=max",), LOCKSTEP])
def test_spare_sensors_have_their_own_ids_and_go_before_the_clock(heard, pace):
    ticks = only("HIL_SENSOR", heard(SPARES, pace=pace)[0])
    a, b, c = ([one for one in ticks if one.id == number] for number in range(3))

    def times_ms(messages, mask):
        return [one.time_usec // 1000 for one in having(messages, mask)]

    assert [one.time_usec for one in a] == [*range(0, 1_000_000, 4000)]
    assert times_ms(a, ACCEL) == [*range(0, 200, 4), *range(400, 1000, 4)]
    assert times_ms(b, ACCEL) == [*range(0, 800, 4), *range(900, 1000, 4)]
    assert times_ms(b, GYRO) == [*range(0, 600, 4), *range(700, 800, 4), *range(900, 1000, 4)]
    assert times_ms(c, GYRO) == [*range(0, 998, 2)]
    assert (a[0].xacc, b[0].xacc, c[0].xacc) == (1, 2, 3)
    counts = [len(having(unit, mask)) for unit in (a, b) for mask in (MAGNETIC, BAROMETRIC)]
    assert counts == [50, 50, 25, 10]
    clock_us = -1
    for one in ticks:
        assert one.time_usec > clock_us
        clock_us = one.time_usec if one.id == 0 else clock_us


def test_the_options_number_the_sensors(heard):
    ticks = only("HIL_SENSOR", heard(SPARES, "--imu=b", "--imu=a", "--barometer=p1")[0])
    assert [(one.id, one.xacc) for one in ticks[:2]] == [(1, 1), (0, 2)]
    assert {one.id for one in having(ticks, BAROMETRIC)} == {0}


def test_antennas_above_each_other_give_no_yaw(heard):
    messages, _ = heard(FLIGHT.replace("[0, 1, 0]}", "[0, 0, 1]}"))
    assert {one.yaw for one in only("HIL_GPS", messages)} == {0}


def test_airspeed_flow_yaw_and_a_range_finders_own_figures(heard):
    messages, _ = heard(FLIGHT)
    cos, sin = math.cos(math.radians(30)), 0.5
    # The standard atmosphere has 1.1686 kg/m^3 at 488 m.
    pressures = [one.diff_pressure for one in having(only("HIL_SENSOR", messages), AIRSPEED)]
    assert pressures == approx([0.5 * 1.1686 * (25 * cos) ** 2 / 100] * 50, rel=2e-3)
    # MAVLink: motion along x gives a positive flow about y, and along y a negative one about x.
    flow = only("HIL_OPTICAL_FLOW", messages)[3]
    assert (flow.integrated_x, flow.integrated_y) == approx((-0.1 * sin, 0.1 * cos), abs=1e-5)
    assert (flow.time_usec, flow.integration_time_us, flow.quality) == (60_000, 20_000, 255)
    assert math.isnan(flow.integrated_xgyro) and flow.distance < 0
    assert {one.yaw for one in only("HIL_GPS", messages)} == {6000}
    finder = only("DISTANCE_SENSOR", messages)[0]
    assert (finder.min_distance, finder.max_distance, finder.covariance) == (30, 1200, 9)
    assert finder.horizontal_fov == approx(math.radians(4))

    states = only("HIL_STATE_QUATERNION", messages)
    assert [one.time_usec for one in states] == [*range(0, 1_000_000, 20_000)]
    assert states[0].attitude_quaternion in (approx([cos, 0, 0, sin]), approx([-cos, 0, 0, -sin]))
    assert (states[0].vx, states[0].vy, states[0].vz, states[0].zacc) == (0, 2000, 0, -1000)
    fix = only("HIL_GPS", messages)[5]
    assert (states[25].lat, states[25].lon, states[25].alt) == (fix.lat, fix.lon, fix.alt)


def test_a_board_gets_heartbeats_until_it_speaks_and_the_truth_only_on_request(heard):
    silent, _ = heard(FLIGHT, to="pty")
    assert (len(only("HEARTBEAT", silent)), only("HIL_STATE_QUATERNION", silent)) == (250, [])

    def ask(link):
        link.command_long_send(1, 0, 511, 0, 115, 100_000, 0, 0, 0, 0, 0)

    asking, _ = heard(FLIGHT, to="pty", pace=(), say=ask)
    assert len(only("HEARTBEAT", asking)) < 100
    times_us = [one.time_usec for one in only("HIL_STATE_QUATERNION", asking)]
    assert times_us == [*range(times_us[0], 1_000_000, 100_000)]


def test_it_warns_of_sensors_without_noise_and_of_clocks_that_cannot_apply(heard):
    rig = """
sensors:
  imu: {type: imu, rate: 100, accel: {noise: 0.1}}
  compass: {preset: lis3mdl, rate: 10, clock: {offset: 1 ms}}
  air: {preset: bmp388, rate: 10}
  gnss: {type: gnss, rate: 10, clock: {offset: 1 ms}}
faults: [{sensor: air, kind: sync_loss, jump: 1 s, from: 1 h}]"""
    warnings = [line for line in heard(rig)[1].splitlines() if "warning" in line]
    causes = ["no noise on imu.gyro, and", "'clock' of air", "'clock' of compass"]
    assert all(cause in line for cause, line in zip(causes, warnings, strict=True))


def test_the_relay_carries_all_but_the_simulation_both_ways(simulator, spawn):
    station, address = udp_peer()
    run = simulator("sensors: {imu: {type: imu, rate: 50}}")
    bridge = start_bridge(spawn, run, "mavlink", "--relay", address, to="pty")
    board = Autopilot(connect(bridge.endpoint))
    wait_for_news(bridge, "connected")
    ground = mavlink.MAVLink(None, srcSystem=255)
    with station:
        # Some of these end in a byte that could begin another frame, and nothing follows them.
        for number in range(250, 260):
            board.control(0.5)
            board.link.attitude_send(0xFDFE0000 + number, 0, 0, 0, 0, 0, -1e38)
            data, relay = station.recvfrom(300)
            (attitude,) = ground.parse_buffer(data)
            assert (attitude.time_boot_ms, attitude.get_srcSystem()) == (0xFDFE0000 + number, 1)

            order = ground.set_mode_encode(254, 253, number).pack(ground)
            station.sendto(order, relay)
            assert board.next_of("SET_MODE").get_msgbuf() == order
    bridge.terminate()
    assert "relay: 10 messages from the ground station, and 10 to it" in bridge.finish()[1]
