"""The NMEA and UBX bridges, under gpsd, pynmeagps and pyubx2."""

import datetime
import functools
import io
import json
import os
import pty
import re
import shutil
import socket
import subprocess
import termios
import time

import pytest
from harness import ANY_PORT, PATIENCE_S, ROOT, hilsense
from peers import ORIGIN, Stream, connect, read_all, start_bridge, udp_peer, wait_for_news
from pynmeagps import ERR_RAISE, NMEAReader
from pytest import approx
from pyubx2 import POLL, SET, UBXMessage, UBXReader

# 3 m/s east, 4 south and 0.2 up, from the origin.
RIG = (
    ORIGIN
    + """
platforms: {car: {trajectory: {line: {velocity: [3, -4, 0.2]}}}}
sensors: {gnss: {type: gnss, rate: 10 Hz, platform: car}}
"""
)
COURSE = 143.1301
START = datetime.datetime(2026, 12, 31, 23, 59, 59)
# The metres in a degree of latitude and of longitude there.
NORTH, EAST = 110_929, 92_500
WHOLE_RUN = ("--wait-for=1", "--speed=max", "--duration=2s")


def place_at(seconds):
    return approx((-33.9 - 4 * seconds / NORTH, -70.7 + 3 * seconds / EAST), abs=3e-7, rel=0)


def capture(simulator, spawn, protocol, *settings, rig=RIG, options=(), to=ANY_PORT):
    run = simulator(rig, *WHOLE_RUN, *(f"--set=sensors.gnss.{s}" for s in settings))
    bridge = start_bridge(spawn, run, protocol, "--wait-for-peer", *options, to=to)
    data = read_all(connect(bridge.endpoint))
    assert "0 dropped without a peer, 0 for lack of room" in bridge.finish()[1]
    return data


@pytest.fixture
def captured(simulator, spawn):
    return functools.partial(capture, simulator, spawn)


def sentences(data, kind):
    parsed = (one for _, one in NMEAReader(io.BytesIO(data), quitonerror=ERR_RAISE))
    return [one for one in parsed if one.msgID == kind]


def messages(data, identity):
    parsed = (one for _, one in UBXReader(io.BytesIO(data), quitonerror=ERR_RAISE))
    return [one for one in parsed if one.identity == identity]


@pytest.mark.parametrize("to", [ANY_PORT, "pty"])
def test_nmea_tells_the_path_across_new_year(captured, to):
    data = captured("nmea", to=to)
    assert all(len(line) <= 82 and line.endswith(b"\r\n") for line in data.splitlines(True))
    epochs = list(zip(sentences(data, "RMC"), sentences(data, "GGA"), strict=True))
    assert len(epochs) == 20
    for k, (rmc, gga) in enumerate(epochs):
        moment = START + datetime.timedelta(milliseconds=100 * k)
        assert (rmc.date, rmc.time, gga.time) == (moment.date(), moment.time(), moment.time())
        assert (rmc.lat, rmc.lon) == (gga.lat, gga.lon) == place_at(k / 10)
        assert (rmc.status, gga.quality, gga.numSV) == ("A", 1, 12)
        assert (rmc.spd * 1852 / 3600, rmc.cog) == approx((5, COURSE), abs=0.006)
        assert (gga.alt, gga.sep) == approx((488 + 0.02 * k, 27.3), abs=0.001)


def test_ubx_tells_the_path_across_new_year(captured):
    solutions = messages(captured("ubx"), "NAV-PVT")
    assert len(solutions) == 20
    for k, pvt in enumerate(solutions):
        moment = datetime.datetime(pvt.year, pvt.month, pvt.day, pvt.hour, pvt.min, pvt.second)
        assert (moment - START).total_seconds() + pvt.nano / 1e9 == approx(k / 10)
        # It is a second before Friday, and GPS time is 18 s ahead.
        assert pvt.iTOW == (5 * 86400 + 17) * 1000 + 100 * k
        assert (pvt.lat, pvt.lon) == place_at(k / 10)
        assert (pvt.hMSL, pvt.height) == (488_000 + 20 * k, 515_300 + 20 * k)
        assert (pvt.velN, pvt.velE, pvt.velD, pvt.gSpeed) == (-4000, 3000, -200, 5000)
        assert pvt.headMot == approx(COURSE, abs=1e-3)
        assert (pvt.fixType, pvt.gnssFixOk, pvt.numSV, pvt.validTime) == (3, 1, 12, 1)


@pytest.mark.parametrize(
    ("fix", "quality", "carrier"), [("dgps", 2, 0), ("rtk_float", 5, 1), ("rtk_fixed", 4, 2)]
)
def test_the_kind_of_fix_and_its_absence(captured, fix, quality, carrier):
    settings = (f"fix={fix}", "time_to_first_fix=1s", "position.noise=[0.3, 0.4, 2]")
    text = captured("nmea", *settings)
    assert [gga.quality for gga in sentences(text, "GGA")] == [0] * 10 + [quality] * 10
    assert [rmc.status for rmc in sentences(text, "RMC")] == ["V"] * 10 + ["A"] * 10
    gst = sentences(text, "GST")[-1]
    assert (gst.stdLong, gst.stdLat, gst.stdAlt) == (0.3, 0.4, 2)
    assert b"nan" not in text
    first, *_, last = messages(captured("ubx", *settings), "NAV-PVT")
    assert (first.fixType, first.gnssFixOk, first.invalidLlh) == (0, 0, 1)
    assert (last.carrSoln, last.diffSoln, last.hAcc, last.vAcc) == (carrier, 1, 500, 2000)


def test_one_of_a_fleet_in_blocks(captured):
    data = captured("ubx", "count=3", "block=4", options=["--instance=2"])
    solutions = messages(data, "NAV-PVT")
    assert [pvt.hMSL for pvt in solutions] == [488_000 + 20 * k for k in range(20)]
    assert [pvt.iTOW - solutions[0].iTOW for pvt in solutions] == list(range(0, 2000, 100))


@pytest.mark.parametrize(("instance", "epochs"), [(0, 20), (1, 15)])
def test_a_dropout_silences_only_its_own_receiver(captured, instance, epochs):
    rig = RIG + "faults: [{sensor: gnss, kind: dropout, instances: [1], from: 1 s, until: 1.5 s}]"
    data = captured("nmea", "count=2", rig=rig, options=[f"--instance={instance}"])
    assert [rmc.status for rmc in sentences(data, "RMC")] == ["A"] * epochs


def test_garbage_readings_still_make_sound_messages(captured):
    rig = RIG + "faults: [{sensor: gnss, kind: garbage}]"
    text = captured("nmea", rig=rig)
    assert len(sentences(text, "GGA")) == len(messages(captured("ubx", rig=rig), "NAV-PVT")) == 20
    assert b"nan" not in text and b"inf" not in text


def test_bytes_come_no_faster_than_the_line_carries_them(captured):
    began = time.monotonic()
    data = captured("ubx", options=["--baud=19200"])
    assert time.monotonic() - began >= len(data) * 10 / 19200 > 1


@pytest.mark.parametrize("protocol", ["nmea", "ubx"])
def test_gpsd_follows_the_path(simulator, spawn, protocol):
    program = shutil.which(
        "gpsd", path=f"{ROOT}/build/gpsd/usr/sbin:{os.environ['PATH']}:/usr/sbin"
    )
    if not program:
        pytest.skip("there is no gpsd; run scripts/unpack-gpsd")
    terminal = start_bridge(spawn, simulator(RIG), protocol, to="pty").endpoint
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Its own key keeps it out of the shared memory of any other gpsd.
    environment = os.environ | {"GPSD_SHM_KEY": hex(0x47700000 + port)}
    gpsd = subprocess.Popen([program, "-N", "-n", "-S", str(port), terminal], env=environment)
    try:
        with socket.socket() as client:
            while client.connect_ex(("127.0.0.1", port)) != 0:
                assert gpsd.poll() is None
                time.sleep(0.05)
            client.settimeout(PATIENCE_S)
            client.sendall(b'?WATCH={"enable":true,"json":true}')
            wanted = {"time", "lat", "altMSL", "altHAE", "speed", "track"}
            reports = (one for one in map(json.loads, client.makefile()) if wanted <= set(one))
            report = [next(reports) for _ in range(5)][-1]
    finally:
        gpsd.terminate()
        gpsd.wait()
    seconds = (datetime.datetime.fromisoformat(report["time"][:-1]) - START).total_seconds()
    assert (report["class"], report["mode"]) == ("TPV", 3)
    assert (report["lat"], report["lon"]) == place_at(seconds)
    assert report["altMSL"] == approx(488 + 0.2 * seconds, abs=0.01)
    assert report["altHAE"] == approx(515.3 + 0.2 * seconds, abs=0.01)
    assert (report["speed"], report["track"]) == approx((5, COURSE), abs=0.01)


def test_a_flight_controller_can_configure_the_receiver(simulator, spawn):
    controller, device = pty.openpty()
    bridge = start_bridge(spawn, simulator(RIG), "ubx", "--baud=38400", to=os.ttyname(device))
    assert bridge.endpoint == os.ttyname(device)
    peer = os.fdopen(controller, "r+b", buffering=0)
    heard = (one for _, one in UBXReader(Stream(peer), quitonerror=ERR_RAISE))

    def ask(request, *identities):
        peer.write(b"\xb5\x62\xff\xff\xff\xffnoise" + request.serialize())
        answers = [next(one for one in heard if one.identity[:3] != "NAV") for _ in identities]
        assert tuple(answer.identity for answer in answers) == identities
        if identities[-1].startswith("ACK"):
            assert bytes([answers[-1].clsID, answers[-1].msgID]) == request.msg_cls + request.msg_id
        return answers[0]

    def baud():
        # Once a later answer has come, the change is made.
        ask(UBXMessage("MON", "MON-VER", POLL), "MON-VER")
        return termios.tcgetattr(device)[5]

    # PX4's driver asks in this order.
    protocols = [("CFG_UART1INPROT_UBX", 1), ("CFG_UART1OUTPROT_NMEA", 0)]
    ask(UBXMessage.config_set(1, 0, protocols), "ACK-ACK")
    assert baud() == termios.B38400
    ask(UBXMessage.config_set(1, 0, [("CFG_UART1_BAUDRATE", 115200)]), "ACK-ACK")
    assert baud() == termios.B115200
    version = ask(UBXMessage("MON", "MON-VER", POLL), "MON-VER")
    assert version.hwVersion.rstrip(b"\0") == b"00190000"
    assert b"PROTVER=27" in version.payload

    keys = ["CFG_UART1INPROT_UBX", "CFG_RATE_MEAS"]
    values = ask(UBXMessage.config_poll(0, 0, keys), "CFG-VALGET", "ACK-ACK")
    assert (values.CFG_UART1INPROT_UBX, values.CFG_RATE_MEAS) == (1, 100)
    ask(UBXMessage.config_set(1, 0, [("CFG_UART1_BAUDRATE", 12345)]), "ACK-NAK")

    ask(UBXMessage("CFG", "CFG-PRT", SET, portID=1, baudRate=57600), "ACK-ACK")
    assert baud() == termios.B57600
    assert ask(UBXMessage("CFG", "CFG-PRT", POLL, portID=1), "CFG-PRT", "ACK-ACK").baudRate == 57600
    assert ask(UBXMessage("CFG", "CFG-NAV5", POLL), "CFG-NAV5", "ACK-ACK").dynModel == 0
    ask(UBXMessage("CFG", "CFG-NAV5", SET, dynModel=8), "ACK-ACK")
    assert ask(UBXMessage("CFG", "CFG-NAV5", POLL), "CFG-NAV5", "ACK-ACK").dynModel == 8
    assert next(one for one in heard if one.identity == "NAV-PVT").gSpeed == 5000
    bridge.terminate()
    assert "bytes from the peer were not UBX" in bridge.finish()[1]
    peer.close()
    os.close(device)


@pytest.mark.parametrize("kind", ["tcp", "pty"])
def test_a_peer_may_leave_and_return(simulator, spawn, tmp_path, kind):
    link = tmp_path / "gps"
    to = ANY_PORT if kind == "tcp" else f"pty:{link}"
    bridge = start_bridge(spawn, simulator(RIG), "nmea", "--wait-for-peer", to=to)
    heights = []
    for _ in range(3):
        with connect(bridge.endpoint) as peer:
            stream = Stream(peer)
            assert stream.readline().startswith(b"$GNRMC")
            heights.append(NMEAReader.parse(stream.readline()).alt)
        wait_for_news(bridge, "the peer has left")
        time.sleep(0.25)
    assert heights == sorted(set(heights))
    bridge.terminate()
    assert re.search(r"; [1-9]\d* dropped without a peer", bridge.finish()[1])
    assert not link.is_symlink()


def test_a_serial_port_may_be_unplugged(simulator, spawn, tmp_path):
    adapter = tmp_path / "ttyUSB0"
    bridge = None
    for _ in range(2):
        controller, device = pty.openpty()
        adapter.symlink_to(os.ttyname(device))
        bridge = bridge or start_bridge(spawn, simulator(RIG), "nmea", to=adapter)
        with os.fdopen(controller, "rb", buffering=0) as peer:
            assert NMEAReader.parse(Stream(peer).readline()).msgID == "RMC"
            adapter.unlink()
        os.close(device)
        wait_for_news(bridge, "the peer has left")


def test_a_line_that_is_too_slow_drops_whole_epochs_and_counts_them(simulator, spawn):
    run = simulator(RIG, "--wait-for=1", "--duration=0.5s", "--set=sensors.gnss.rate=100")
    bridge = start_bridge(spawn, run, "nmea", "--wait-for-peer", "--baud=9600")
    data = read_all(connect(bridge.endpoint))
    sent = len(sentences(data, "RMC"))
    assert 0 < sent == len(sentences(data, "GST")) < 50
    assert f"{sent} messages sent; 0 dropped without a peer, {50 - sent} for" in bridge.finish()[1]


def test_an_epoch_is_one_datagram(simulator, spawn):
    peer, address = udp_peer()
    start_bridge(spawn, simulator(RIG, *WHOLE_RUN), "nmea", to=address)
    with peer:
        assert re.findall(rb"\$GN(\w+)", peer.recv(4096)) == b"RMC GGA GSA GST VTG ZDA".split()


def test_bad_arguments_are_explained_and_harm_nothing(simulator, tmp_path):
    run = simulator("sensors: {a: {type: gnss, rate: 1}, bow: {type: gnss, rate: 1}}")
    precious = tmp_path / "notes.txt"
    precious.write_text("keep")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["nema"], "did you mean 'nmea'"),
            (["nmea", "--to=pty"], "--sensor must choose one gnss of: a, bow"),
            (["nmea", "--to=pty", "--sensor=bows"], "did you mean 'bow'"),
            (["nmea", "--to=pty", "--instance=1"], "no gnss with an instance 1"),
            (["nmea", "--to=pty", "--imu=a"], "--imu applies to mavlink, ardupilot, not to nmea"),
            (["nmea", f"--to={precious}"], "it is not a serial port"),
            (["nmea", f"--to=pty:{precious}"], "File exists"),
            (["nmea", f"--to={tmp_path}/absent"], "No such file"),
            (["nmea", "--to=COM3"], "is not a port"),
            (["nmea", "--to=tcp://127.0.0.1:70000"], "a port up to 65535"),
            (["ubx", f"--to=tcp://127.0.0.1:{taken.getsockname()[1]}"], "another program"),
            (["ubx", "--to=pty", "--baud=0"], "--baud"),
            (["mavlink", "--to=pty", "--publish", ANY_PORT], "the run has no imu"),
            (["velodyne", "--to=pty"], "udp://HOST:PORT"),
        ]:
            result = hilsense("bridge", *arguments, "--connect", run.endpoint, status=2)
            assert cause in result.stderr
    assert precious.read_text() == "keep"


@pytest.mark.parametrize("attempt", range(4))
def test_the_first_fix_of_a_run_that_starts_now_has_todays_date(captured, attempt):
    """In about half of all unpaced runs, it overtakes the description that has the date."""
    began = datetime.datetime.now(datetime.UTC) - datetime.timedelta(seconds=1)
    data = captured("nmea", rig="world: {start_time: now}\nsensors: {gnss: {type: gnss, rate: 10}}")
    fixes = sentences(data, "RMC")
    times = [datetime.datetime.combine(fix.date, fix.time, datetime.UTC) for fix in fixes]
    assert began < times[0] < datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=1)
    assert [(time - times[0]).total_seconds() for time in times] == [k / 10 for k in range(20)]
