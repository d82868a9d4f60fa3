"""The MAVLink bridge, with pymavlink as the autopilot."""

import collections
import math
import random
import re
import time

import pytest
from harness import ANY_PORT, DESCRIBE, END, STATS, hilsense, json_lines
from peers import ORIGIN, connect, read_some, start_bridge, udp_peer, wait_for_news
from pymavlink.dialects.v20 import common as mavlink
from pytest import approx

# It starts at the origin facing east, and turns left.
RIG = (
    ORIGIN
    + """
  magnetic_field: {north: 20 uT, east: 5 uT, down: 45 uT}
  scene: [{box: [500, 500, 1], position: [0, 0, -3]}]
platforms: {car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}}}
sensors:
  imu: {type: imu, rate: 250 Hz, platform: car}
  compass: {type: magnetometer, rate: 50 Hz, platform: car}
  air: {type: barometer, rate: 25 Hz, platform: car}
  gnss: {type: gnss, rate: 10 Hz, platform: car}
  down: {type: range, rate: 20 Hz, platform: car, mount: {rpy: [0, 90 deg, 0]}}
  left: {type: range, rate: 20 Hz, platform: car, mount: {rpy: [0, 0, 90 deg]}}
  base: {type: gnss, rate: 1 Hz}
"""
)
WHOLE_RUN = ("--wait-for=1", "--speed=max", "--duration=1s")
DROPOUT = "faults: [{sensor: imu, kind: dropout, from: 0.2 s, until: 0.6 s}]"
INERTIAL, MAGNETIC, BAROMETRIC = 0x3F, 0x1C0, 0x1A00
ARMED = mavlink.MAV_MODE_FLAG_SAFETY_ARMED


class Autopilot:
    """pymavlink raises an error for any byte that is no part of a sound frame."""

    def __init__(self, peer):
        self.peer = peer
        self.link = mavlink.MAVLink(peer, srcSystem=1, srcComponent=1)
        self.unread = collections.deque()
        self.messages = self.receive()

    def receive(self):
        while data := read_some(self.peer):
            self.unread += self.link.parse_buffer(data) or []
            while self.unread:
                yield self.unread.popleft()

    def next_of(self, kind):
        return next(one for one in self.messages if one.get_type() == kind)

    def until_end(self):
        by_type = {}
        with self.peer:
            for one in self.messages:
                by_type.setdefault(one.get_type(), []).append(one)
        return by_type

    def control(self, first, mode=ARMED, flags=1, time_us=0, **options):
        self.link.hil_actuator_controls_send(time_us, [first] + [0] * 15, mode, flags, **options)


@pytest.fixture
def flown(simulator, spawn):
    def fly(*options, rig=RIG, to=ANY_PORT, duration="1s"):
        run = simulator(rig, "--wait-for=1", "--speed=max", f"--duration={duration}", *options)
        bridge = start_bridge(spawn, run, "mavlink", "--wait-for-peer", to=to)
        heard = Autopilot(connect(bridge.endpoint)).until_end()
        assert "0 dropped without a peer, 0 for lack of room" in bridge.finish()[1]
        return heard

    return fly


def having(ticks, mask):
    assert all(tick.fields_updated & mask in (0, mask) for tick in ticks)
    return [tick for tick in ticks if tick.fields_updated & mask]


def listen_to_actuators(bridge, subscribe):
    assert bridge.endpoint
    listener = subscribe(bridge.stdout.readline().strip(), "actuators/", DESCRIBE)
    description = listener.next_of(DESCRIBE, "Describe")
    assert (description.topics[0].topic, description.format_version) == ("actuators/", 1)
    # The answer to a later subscription shows that the first has arrived.
    listener.socket.subscribe("hilsense/d")
    listener.next_of(DESCRIBE, "Describe")
    return listener


@pytest.mark.parametrize("to", [ANY_PORT, "pty"])
def test_readings_arrive_in_the_autopilots_axes_and_units(flown, to):
    heard = flown(to=to)
    ticks = heard["HIL_SENSOR"]
    assert [tick.time_usec for tick in ticks] == list(range(0, 1_000_000, 4000))
    for tick in ticks:
        assert (tick.id, tick.fields_updated & INERTIAL) == (0, INERTIAL)
        assert (tick.xacc, tick.yacc, tick.zacc) == approx((0, -2.5, -9.80665), abs=1e-4)
        assert (tick.xgyro, tick.ygyro, tick.zgyro) == approx((0, 0, -0.5), abs=1e-5)
    compass, air = having(ticks, MAGNETIC), having(ticks, BAROMETRIC)
    assert (len(compass), len(air)) == (50, 25)
    assert (compass[0].xmag, compass[0].ymag, compass[0].zmag) == approx((0.05, -0.2, 0.45))
    # The standard atmosphere at 488 m.
    assert (air[0].abs_pressure, air[0].temperature) == approx((955.99, 11.83), abs=0.02)
    assert air[0].pressure_alt == approx(488, abs=0.1)

    fixes = heard["HIL_GPS"]
    assert [fix.time_usec for fix in fixes] == [1798761599_000000 + 100_000 * k for k in range(10)]
    assert (fixes[0].lat, fixes[0].lon, fixes[0].alt) == (-339_000_000, -707_000_000, 488_000)
    for k, fix in enumerate(fixes):
        turned = 0.05 * k
        assert (fix.vn, fix.ve) == approx((500 * math.sin(turned), 500 * math.cos(turned)), abs=0.6)
        assert fix.cog == approx(9000 - 100 * math.degrees(turned), abs=0.6)
        assert (fix.vel, fix.vd, fix.fix_type, fix.satellites_visible) == (500, 0, 3, 12)

    assert len(heard["DISTANCE_SENSOR"]) == 40
    down, left = sorted(heard["DISTANCE_SENSOR"][:2], key=lambda one: one.id)
    assert (down.current_distance, down.signal_quality) == (250, 100)
    assert down.orientation == mavlink.MAV_SENSOR_ROTATION_PITCH_270
    assert down.quaternion == approx([0.5**0.5, 0, -(0.5**0.5), 0])
    assert left.orientation == mavlink.MAV_SENSOR_ROTATION_YAW_270
    assert left.current_distance > left.max_distance and left.signal_quality == 1
    assert heard["HEARTBEAT"][0].autopilot == mavlink.MAV_AUTOPILOT_INVALID


def test_a_range_that_is_too_close_is_marked_invalid(flown):
    heard = flown("--set=sensors.down.min_range=3")
    down = next(one for one in heard["DISTANCE_SENSOR"] if one.id == 0)
    assert (down.current_distance, down.signal_quality) == (0, 1)


def test_a_violent_turn_fits_px4s_16_bit_counts(flown):
    tick = flown("--set=platforms.car.trajectory.circle.radius=0.1")["HIL_SENSOR"][-1]
    assert tick.yacc / (9.80665 / 2048) == approx(-32767, abs=0.1)
    assert tick.zgyro / math.radians(2000 / 32768) == approx(-32767, abs=0.1)


def test_accuracy_is_in_centimetres_and_latency_is_a_real_delay(simulator, spawn):
    settings = ("position.noise=[0.3, 0.4, 2]", "latency=102ms", "time_to_first_fix=50ms")
    run = simulator(RIG, *WHOLE_RUN, *(f"--set=sensors.gnss.{one}" for one in settings))
    autopilot = Autopilot(connect(start_bridge(spawn, run, "mavlink", "--wait-for-peer").endpoint))
    searching = autopilot.next_of("HIL_GPS")
    assert (searching.fix_type, searching.eph, searching.cog) == (1, 65535, 65535)
    assert autopilot.next_of("HIL_SENSOR").time_usec == 104_000
    fix = autopilot.until_end()["HIL_GPS"][0]
    assert (fix.eph, fix.epv) == (50, 200)


def test_the_clock_ticks_on_through_a_dropout(flown):
    ticks = flown(rig=RIG + DROPOUT)["HIL_SENSOR"]
    assert [tick.time_usec for tick in ticks] == list(range(0, 1_000_000, 4000))
    assert [tick.fields_updated & INERTIAL for tick in ticks] == (
        [INERTIAL] * 50 + [0] * 100 + [INERTIAL] * 100
    )
    assert len(having(ticks, BAROMETRIC)) == 25


def test_the_clock_starts_with_the_run_even_if_the_imu_does_not(flown):
    rig = "sensors: {imu: {type: imu, rate: 250}}\n" + DROPOUT.replace("0.2 s", "0 s")
    ticks = flown(rig=rig)["HIL_SENSOR"]
    assert [tick.time_usec for tick in ticks] == list(range(0, 1_000_000, 4000))
    assert [tick.fields_updated & INERTIAL for tick in ticks] == [0] * 150 + [INERTIAL] * 100


def test_the_clock_ends_with_the_run_even_if_the_imu_ends_before(flown):
    rig = "sensors: {imu: {type: imu, rate: 250}}\n" + DROPOUT.replace(", until: 0.6 s", "")
    ticks = flown(rig=rig)["HIL_SENSOR"]
    assert [tick.time_usec for tick in ticks] == list(range(0, 1_000_000, 4000))


@pytest.mark.parametrize("options", [(), ("--control", ANY_PORT)])
def test_the_clock_waits_for_an_unpaced_rank_that_is_held_up(
    simulator, spawn, subscribe, socket_folder, options
):
    rig = """
queue: 4 MB
world: {scene: [{ground: 9, position: [0, 0, -1]}]}
sensors:
  first: {type: camera, rate: 100, width: 400, height: 300}
  second: {type: camera, rate: 100, width: 320, height: 240}
  imu: {type: imu, rate: 250}
"""
    options += ("--wait-for=2", "--speed=max", "--duration=1s", f"--meet=ipc://{socket_folder}/m")
    run, _ = (simulator(rig, f"--shard={rank}/2", *options) for rank in range(2))
    topics = subscribe(run.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe").topics
    endpoints = {one.topic: one.endpoint for one in topics}
    assert endpoints["imu/"] == endpoints["second/"] != run.endpoint
    slow = subscribe(endpoints["second/"], END, "second/", rcvhwm=1)
    autopilot = Autopilot(connect(start_bridge(spawn, run, "mavlink", "--wait-for-peer").endpoint))
    time.sleep(1.5)
    slow.until_end()
    ticks = autopilot.until_end()["HIL_SENSOR"]
    assert [tick.time_usec for tick in ticks] == list(range(0, 1_000_000, 4000))


@pytest.mark.parametrize("options", [(), ("--control", ANY_PORT)])
def test_the_clock_ticks_on_when_no_sensor_is_left(simulator, spawn, options):
    rig = "sensors: {imu: {type: imu, rate: 250}}\nfaults: [{sensor: imu, kind: dropout}]"
    run = simulator(rig, "--wait-for=1", *options)
    autopilot = Autopilot(connect(start_bridge(spawn, run, "mavlink", "--wait-for-peer").endpoint))
    ticks = [autopilot.next_of("HIL_SENSOR") for _ in range(50)]
    assert [tick.time_usec - ticks[0].time_usec for tick in ticks] == [*range(0, 200_000, 4000)]
    assert not any(tick.fields_updated for tick in ticks)


def test_the_clock_stops_with_a_paused_run(simulator, spawn, subscribe):
    run = simulator(RIG, "--control", ANY_PORT)
    control = subscribe(run.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe").control_endpoint
    bridge = start_bridge(spawn, run, "mavlink")
    autopilot = Autopilot(connect(bridge.endpoint))
    autopilot.next_of("HIL_SENSOR")
    paused = json_lines(hilsense("control", "pause", "--connect", control).stdout)[0]
    time.sleep(0.5)
    run.terminate()
    last = autopilot.until_end()["HIL_SENSOR"][-1]
    assert 0 < int(paused["time_ns"]) - 1000 * last.time_usec <= 4_000_000


@pytest.mark.parametrize(
    "faults", ["", "faults: [{sensor: air, kind: dropout, from: 4, until: 8}]"]
)
def test_an_unpaced_run_keeps_its_order_across_endpoints(flown, socket_folder, faults):
    apart = f"--set=sensors.air.publish=ipc://{socket_folder}/air"
    ticks = flown(apart, rig=RIG + faults, duration="10s")["HIL_SENSOR"]
    assert [tick.time_usec for tick in having(ticks, BAROMETRIC)] == [
        t for t in range(0, 10**7, 40_000) if not (faults and 4e6 <= t < 8e6)
    ]


def test_the_clock_never_goes_back_over_a_bad_link(flown):
    ticks = flown("--set=sensors.imu.link={duplicate: 0.2, reorder: 0.2}")["HIL_SENSOR"]
    times = [tick.time_usec for tick in ticks]
    assert times == sorted(set(times))
    assert len(having(ticks, INERTIAL)) > 250


def test_controls_are_republished_whatever_surrounds_them(simulator, spawn, subscribe):
    bridge = start_bridge(spawn, simulator(RIG), "mavlink")
    listener = listen_to_actuators(bridge, subscribe)
    autopilot = Autopilot(connect(bridge.endpoint))
    heard_us = [autopilot.next_of("HIL_SENSOR").time_usec for _ in range(3)][-1]
    autopilot.link.heartbeat_send(0, mavlink.MAV_AUTOPILOT_PX4, 0, 0, 0)
    autopilot.link.command_long_send(0, 0, 511, 0, 115, 5000, 0, 0, 0, 0, 0)
    autopilot.control(0.25, time_us=7)
    autopilot.peer.write(random.Random(1).randbytes(20_000) + bytes(300))
    autopilot.control(0.5, force_mavlink1=True)
    corrupt = autopilot.link.hil_actuator_controls_encode(0, [9] * 16, 0, 0).pack(autopilot.link)
    autopilot.peer.write(corrupt[:20] + b"\1" + corrupt[21:] + bytes(300))
    autopilot.link.signing.secret_key = bytes(32)
    autopilot.link.signing.sign_outgoing = True
    autopilot.control(0.75, mode=0, flags=0)

    outputs = [listener.next_of("actuators/", "Actuators") for _ in range(3)]
    assert [list(one.controls) for one in outputs] == [[x] + [0] * 15 for x in (0.25, 0.5, 0.75)]
    assert [one.is_armed for one in outputs] == [True, True, False]
    assert [one.header.sequence for one in outputs] == [0, 1, 2]
    assert outputs[0].autopilot_time_ns == 7000 and outputs[0].header.time_ns >= 1000 * heard_us
    bridge.terminate()
    assert f"{20_600 + len(corrupt)} bytes from the peer were not MAVLink" in bridge.finish()[1]


def test_an_autopilot_may_restart_in_mid_frame(simulator, spawn, subscribe):
    bridge = start_bridge(spawn, simulator(RIG), "mavlink")
    listener = listen_to_actuators(bridge, subscribe)
    for value in (1, 2):
        autopilot = Autopilot(connect(bridge.endpoint))
        autopilot.next_of("HIL_SENSOR")
        autopilot.control(value)
        assert listener.next_of("actuators/", "Actuators").controls[0] == value
        autopilot.peer.write(b"\xfd\xff\0\0")
        autopilot.peer.close()
        wait_for_news(bridge, "the peer has left")


def test_a_stalled_autopilot_loses_whole_messages_and_they_are_counted(simulator, spawn):
    run = simulator("sensors: {imu: {type: imu, rate: 20 kHz, block: 200}}")
    bridge = start_bridge(spawn, run, "mavlink")
    autopilot = Autopilot(connect(bridge.endpoint))
    wait_for_news(bridge, "messages are being dropped")
    run.terminate()
    received = sum(map(len, autopilot.until_end().values()))
    assert re.search(rf"\b{received} messages sent; .*, [1-9]\d* for lack", bridge.finish()[1])


def test_udp_goes_both_ways_and_echo_reads_the_actuators(simulator, spawn):
    peer, address = udp_peer()
    bridge = start_bridge(spawn, simulator(RIG), "mavlink", to=address)
    assert bridge.endpoint == address
    echo = spawn("echo", "actuators", "--count=1", "--connect", bridge.stdout.readline().strip())
    link = mavlink.MAVLink(None)
    controls = link.hil_actuator_controls_encode(0, [0.5] * 16, ARMED, 0).pack(link)
    with peer:
        while echo.poll() is None:
            datagram, sender = peer.recvfrom(1024)
            if link.decode(bytearray(datagram)).get_type() == "HIL_SENSOR":
                peer.sendto(controls, sender)
    assert json_lines(echo.finish()[0])[0]["controls"] == [0.5] * 16


def test_the_benchmarks_print_their_baselines():
    cases = ["bridge-mavlink", "bridge-nmea", "bridge-ubx", "bridge-velodyne"]
    reports = hilsense("bench", *cases, "--duration=0.2s", status=None).stdout.split("\n== ")[1:]
    assert len(reports) == len(cases)
    for report in reports:
        assert "plain subscriber" in report and re.search(r"messages +[1-9]", report)


@pytest.mark.parametrize("protocol", ["nmea", "mavlink"])
@pytest.mark.parametrize(
    ("ending", "status", "news"),
    [("terminate", 0, "ended before a peer came"), ("kill", 1, "went away")],
)
def test_a_bridge_that_waits_for_its_peer_ends_with_the_run(
    simulator, spawn, subscribe, protocol, ending, status, news
):
    rig = "sensors: {imu: {type: imu, rate: 250}, gnss: {type: gnss, rate: 10}}"
    run = simulator(rig, "--wait-for=1")
    bridge = start_bridge(spawn, run, protocol, "--wait-for-peer", "--timeout=3s")
    wait_for_news(bridge, "waiting for a peer")
    watcher = subscribe(run.endpoint, STATS)
    for _ in range(2):  # by when the bridge's subscriptions have arrived, and started nothing
        assert not any(topic.produced for topic in watcher.next_of(STATS, "Stats").topics)
    getattr(run, ending)()
    assert news in bridge.finish(status)[1]
