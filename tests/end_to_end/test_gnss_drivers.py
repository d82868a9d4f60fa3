"""What the PX4, ArduPilot and ROS drivers need of a receiver, with pyubx2 and pynmeagps."""

import datetime
import functools
import math

import pytest
from peers import Stream, connect, start_bridge, wait_for_news
from pynmeagps import ERR_RAISE
from pytest import approx
from pyubx2 import POLL, SET, UBXMessage, UBXReader
from test_bridge_gnss import COURSE, RIG, START, capture, messages, sentences

# The platform faces east, so this antenna lies to the north-east, and 0.5 m higher.
SECOND_ANTENNA = "second_antenna={position: [0.9, 1.2, 0.5]}"
HEADING = math.degrees(math.atan2(0.9, 1.2))


@pytest.fixture
def captured(simulator, spawn):
    return functools.partial(capture, simulator, spawn)


def test_ubx_gives_a_precise_position_the_week_and_the_status(captured):
    data = captured("ubx", "fix=rtk_fixed")
    positions = messages(data, "NAV-HPPOSLLH")
    assert len(positions) == 20
    # The radii of the WGS84 ellipsoid at 33.9 degrees south, and 515.3 m above it.
    north, east = (6355281.1 + 515.3) * math.pi / 180, (6384788.6 + 515.3) * math.pi / 180
    for k, position in enumerate(positions):
        assert (position.lat + 33.9) * north == approx(-0.4 * k, abs=2e-4)
        moved = (position.lon + 70.7) * east * math.cos(math.radians(33.9))
        assert moved == approx(0.3 * k, abs=2e-4)
        assert (position.hMSL, position.invalidLlh) == (approx(488_000 + 20 * k, abs=0.11), 0)

    since = START + datetime.timedelta(seconds=18) - datetime.datetime(1980, 1, 6)
    week, into = divmod(since, datetime.timedelta(weeks=1))
    time = messages(data, "NAV-TIMEGPS")[0]
    assert (time.week, time.iTOW, time.leapS) == (week, 1000 * into.total_seconds(), 18)
    assert (time.towValid, time.weekValid, time.leapSValid) == (1, 1, 1)
    status = messages(data, "NAV-STATUS")[3]
    assert (status.gpsFix, status.gpsFixOk, status.carrSoln, status.msss) == (3, 1, 2, 300)
    assert messages(data, "NAV-PVT")[0].confirmedAvai == 1
    assert not messages(data, "NAV-RELPOSNED")


def test_two_antennas_give_a_heading_from_the_first_fix_on(captured):
    settings = SECOND_ANTENNA, "time_to_first_fix=1s"
    relative = messages(captured("ubx", *settings), "NAV-RELPOSNED")
    assert [one.relPosHeadingValid for one in relative] == [0] * 10 + [1] * 10
    last = relative[-1]
    assert (last.relPosN, last.relPosE, last.relPosD) == approx((120, 90, -50), abs=0.02)
    assert last.relPosLength == approx(math.hypot(150, 50), abs=0.02)
    assert last.relPosHeading == approx(HEADING, abs=1e-3)
    assert (last.carrSoln, last.relPosValid, last.isMoving) == (2, 1, 1)
    headings = [one.headingT for one in sentences(captured("nmea", *settings), "HDT")]
    assert headings == [""] * 10 + [round(HEADING, 2)] * 10


def test_nmea_gives_the_course_and_the_date(captured):
    data = captured("nmea")
    course = sentences(data, "VTG")[0]
    assert (course.cogt, course.sogk, course.sogn) == approx((COURSE, 18, 18 / 1.852), abs=0.006)
    days = [(one.year, one.month, one.day) for one in sentences(data, "ZDA")]
    assert days == [(2026, 12, 31)] * 10 + [(2027, 1, 1)] * 10
    assert not sentences(data, "HDT")


def test_a_slow_line_keeps_to_the_messages_that_fit(captured):
    data = captured("ubx", options=["--baud=19200"])
    assert (len(messages(data, "NAV-PVT")), len(messages(data, "NAV-HPPOSLLH"))) == (20, 0)
    data = captured("nmea", options=["--baud=28800"])
    assert (len(sentences(data, "RMC")), len(sentences(data, "VTG"))) == (20, 0)


class Driver:
    def __init__(self, bridge):
        self.bridge = bridge
        self.peer = connect(bridge.endpoint)
        self.heard = (one for _, one in UBXReader(Stream(self.peer), quitonerror=ERR_RAISE))

    def ask(self, request, identity):
        self.peer.write(request.serialize())
        for count, one in enumerate(self.heard):
            assert one.identity != "ACK-NAK" and count < 200
            if one.identity == identity:
                return one

    def epochs(self, count):
        """The names of the messages in each of the next whole ones."""
        found = [[]]
        while len(found) <= count + 2:
            found[-1].append(next(self.heard).identity)
            if found[-1][-1] == "NAV-EOE":
                found.append([])
        return found[2:-1]


@pytest.fixture
def driver(simulator, spawn):
    own = Driver(start_bridge(spawn, simulator(RIG), "ubx"))
    with own.peer:
        yield own


def test_every_poll_of_the_drivers_is_answered(driver):
    def poll(name, **fields):
        return driver.ask(UBXMessage(name[:3], name, POLL, **fields), name)

    # Each has the length that u-blox's protocol description gives.
    lengths = {"CFG-NAV5": 36, "CFG-SBAS": 8, "CFG-RATE": 6, "CFG-NAVX5": 40, "CFG-NMEA": 20}
    lengths |= {"CFG-TMODE3": 40, "CFG-DGNSS": 4, "MON-HW": 60, "MON-HW2": 28, "MON-RF": 28}
    lengths |= {"MON-GNSS": 8, "NAV-SVINFO": 8, "NAV-SVIN": 40, "NAV-SAT": 8, "AID-HUI": 72}
    assert {name: poll(name).length for name in lengths} == lengths
    systems = poll("CFG-GNSS")
    assert (systems.numConfigBlocks, systems.gnssId_01, systems.enable_01) == (6, 0, 1)
    assert poll("MON-HW").aStatus == 2
    assert b"GPS;GLO;GAL;BDS" in poll("MON-VER").payload
    # One byte is a poll, and must not be stored as the setting.
    for _ in range(2):
        assert poll("CFG-INF", protocolID=1).payload == b"\x01" + bytes(9)
        pulse = driver.ask(UBXMessage("CFG", "CFG-TP5", POLL, payload=b"\x01"), "CFG-TP5")
        assert (pulse.tpIdx, pulse.freqPeriod) == (1, 1_000_000)


def test_a_driver_chooses_its_messages(driver):
    status = {"msgClass": 1, "msgID": 3}
    assert driver.ask(UBXMessage("CFG", "CFG-MSG", POLL, **status), "CFG-MSG").rateUART1 == 1
    driver.ask(UBXMessage("CFG", "CFG-MSG", SET, **status), "ACK-ACK")
    rates = [("CFG_MSGOUT_UBX_NAV_TIMEGPS_UART1", 5), ("CFG_MSGOUT_UBX_MON_RF_UART1", 1)]
    driver.ask(UBXMessage.config_set(1, 0, rates), "ACK-ACK")
    names = sum(driver.epochs(5), [])
    counts = [names.count(name) for name in ("NAV-STATUS", "NAV-TIMEGPS", "MON-RF", "NAV-PVT")]
    assert counts == [0, 1, 5, 5]
    assert driver.ask(UBXMessage("NAV", "NAV-STATUS", POLL), "NAV-STATUS").gpsFix == 3


@pytest.mark.parametrize(
    "request_for",
    [
        lambda period: UBXMessage.config_set(1, 0, [("CFG_RATE_MEAS", period)]),
        lambda period: UBXMessage("CFG", "CFG-RATE", SET, measRate=period, navRate=1),
    ],
)
def test_asking_for_another_rate_gets_a_warning(driver, request_for):
    for period_ms in 100, 200, 200:
        driver.ask(request_for(period_ms), "ACK-ACK")
    wait_for_news(driver.bridge, "asked for 5 Hz, but gnss keeps its 'rate' of 10 Hz")
    driver.bridge.terminate()
    assert "warning" not in driver.bridge.stderr.read()
