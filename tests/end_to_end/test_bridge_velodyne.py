"""The Velodyne bridge, under velodyne-decoder."""

import struct
import time

import dpkt
import numpy as np
import pytest
import velodyne_decoder as vd
from harness import END, hilsense, parse_all
from peers import start_bridge, udp_peer

# A car turns in a hall with a pillar, and the hour changes during the second sweep.
RIG = """
world:
  start_time: 2026-01-01T00:59:59.85Z
  scene:
    - {box: [50, 36, 12], position: [3, 2, 4], reflectivity: 0.8}
    - {box: [1, 1, 8], position: [6, 3, 0]}
platforms: {car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}}}
sensors: {lidar: {type: lidar, platform: car, %s}}
"""
VLP16 = "preset: vlp16, rate: 10"
POINT = np.dtype([("xyz", "3f4"), ("intensity", "f4"), ("time", "f4"), ("ring", "u2"), ("", "u2")])


@pytest.fixture
def capture(simulator, spawn, subscribe, tmp_path):
    """Gives the published sweeps, the pcap file, and what the bridge said."""

    def run_once(settings, name="lidar.pcap", rig=RIG):
        run = simulator(rig % settings, "--wait-for=2", "--speed=max", "--duration=0.3s")
        bridge = spawn("bridge", "velodyne", "--connect", run.endpoint, "--pcap", tmp_path / name)
        bodies, _ = subscribe(run.endpoint, END, "lidar/").until_end()
        return parse_all("PointCloud", bodies["lidar/"]), tmp_path / name, bridge.finish()[1]

    return run_once


def published(sweeps):
    """Rows of x, y, z, intensity, seconds into the run and ring."""
    clouds = [(np.frombuffer(one.data, POINT), one.header.time_ns / 1e9) for one in sweeps]
    rows = np.vstack(
        [
            np.column_stack([p["xyz"], p["intensity"], p["time"].astype(float) + start, p["ring"]])
            for p, start in clouds
        ]
    )
    return rows[~np.isnan(rows[:, 0])]


def decoded(path):
    """The same rows, from a decoder that is told nothing about the model."""
    start = 1767229199.85
    scans = vd.read_pcap(str(path), vd.Config(min_range=0.01, timestamp_first_packet=True))
    rows = [p[:, [0, 1, 2, 3, 4, 6]] + [0, 0, 0, 0, stamp.device - start, 0] for stamp, p in scans]
    return np.vstack(rows)


def in_firing_order(rows):
    return rows[np.lexsort((np.linalg.norm(rows[:, :3], axis=1), rows[:, 4], rows[:, 5]))]


def packets_in(path):
    with path.open("rb") as file:
        return [(at, dpkt.ethernet.Ethernet(frame).ip) for at, frame in dpkt.pcap.Reader(file)]


@pytest.mark.parametrize(
    "settings",
    [
        VLP16,
        "preset: vlp16, rate: 15, first_azimuth: 100 deg, output: organised",
        "preset: vlp16, rate: 20, fov: 100 deg, dropout: 0.5",
        "preset: vlp16, rate: 10, returns: dual",
        "preset: hdl32e, rate: 10",
        "preset: hdl32e, rate: 20, returns: dual, output: organised",
    ],
)
def test_the_decoder_recovers_every_point_within_2_cm(capture, settings):
    sweeps, path, _ = capture(settings)
    truth, found = in_firing_order(published(sweeps)), in_firing_order(decoded(path))
    assert len(found) == len(truth) > 10_000
    assert np.array_equal(found[:, 5], truth[:, 5])
    assert np.linalg.norm(found[:, :3] - truth[:, :3], axis=1).max() < 0.02
    assert np.abs(found[:, 3] - 100 * truth[:, 3]).max() <= 0.501
    # A packet that spans two sweeps hides the pause between them, of less than one firing.
    lag = np.abs(found[:, 4] - truth[:, 4])
    assert lag.max() < 56e-6 and np.median(lag) < 2e-6


@pytest.mark.parametrize(("preset", "reach"), [("vlp16", 60), ("hdl32e", 40)])
def test_2_cm_holds_as_far_as_documented(capture, preset, reach):
    hall = RIG.replace("[50, 36, 12]", "[140, 70, 50]")
    sweeps, path, _ = capture(f"preset: {preset}, rate: 10, max_range: {reach}", rig=hall)
    truth, found = in_firing_order(published(sweeps)), in_firing_order(decoded(path))
    assert np.linalg.norm(truth[:, :3], axis=1).max() > reach - 1
    assert np.linalg.norm(found[:, :3] - truth[:, :3], axis=1).max() < 0.02


def test_a_range_image_gives_the_same_points(capture):
    _, dense, _ = capture(VLP16, "dense.pcap")
    _, image, _ = capture(VLP16 + ", output: range_image", "image.pcap")
    assert np.allclose(decoded(image)[:, :3], decoded(dense)[:, :3], atol=0.007, rtol=0)


def test_packets_follow_the_manual(capture):
    _, path, news = capture(VLP16)
    packets = packets_in(path)
    assert len(packets) == 3 * 1808 // 24 and f"{len(packets)} packets written" in news
    for _, ip in packets:
        assert dpkt.in_cksum(ip.pack_hdr()) == 0
        assert (ip.udp.dport, len(ip.udp.data), ip.udp.data[-2:]) == (2368, 1206, b"\x37\x22")
    stamps = np.array([struct.unpack_from("<I", ip.udp.data, 1200)[0] for _, ip in packets])
    assert stamps[0] == 3_599_850_000 and stamps[-1] < 150_000
    steps = np.diff(stamps) % 3_600_000_000
    assert np.isin(steps, [1327, 1328]).sum() == len(steps) - 2


def test_udp_carries_the_same_packets_spread_over_each_sweep(capture, simulator, spawn):
    expected = [ip.udp.data for _, ip in packets_in(capture(VLP16)[1])][:75]
    peer, address = udp_peer()
    run = simulator(RIG % VLP16, "--wait-for=2", "--duration=0.1s", "--speed=0.2")
    bridge = start_bridge(spawn, run, "velodyne", to=address)
    assert bridge.endpoint == address
    began = time.monotonic()
    spawn("echo", "lidar", "--connect", run.endpoint)
    with peer:
        for k, packet in enumerate(expected):
            assert peer.recv(2048) == packet
            # One sweep, then the packet's own place in it, at a fifth of real time.
            assert time.monotonic() - began > 5 * (0.099 + (k + 1) * 0.001327)
        assert "76 packets sent; 0 dropped" in bridge.finish()[1]


def test_returns_beyond_a_packets_reach_are_counted(capture):
    sweeps, path, news = capture(VLP16 + ", max_range: 200, mount: {position: [-140, 0, 0]}")
    ranges = np.linalg.norm(published(sweeps)[:, :3], axis=1)
    assert len(decoded(path)) == np.sum(ranges < 131.071) > 0
    assert f"{np.sum(ranges >= 131.071)} returns were dropped" in news


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("rate: 10", "does not fire when"), (VLP16 + ", spin: counterclockwise", "does not look")],
)
def test_another_lidar_is_refused(simulator, tmp_path, settings, cause):
    options = ("--connect", simulator(RIG % settings).endpoint, "--pcap", tmp_path / "out.pcap")
    assert cause in hilsense("bridge", "velodyne", *options, status=2).stderr


def test_a_file_is_replaced_only_when_asked(simulator, tmp_path):
    path = tmp_path / "old.pcap"
    path.write_text("keep")
    run = simulator(RIG % VLP16, "--wait-for=1", "--duration=0.1s")
    command = ("bridge", "velodyne", "--connect", run.endpoint, "--pcap", path)
    assert "--force" in hilsense(*command, status=2).stderr
    assert path.read_text() == "keep"
    hilsense(*command, "--force")
    assert len(packets_in(path)) == 76
