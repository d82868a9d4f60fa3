"""The Ouster bridge, under ouster-sdk."""

import numpy as np
import pytest
from harness import END, hilsense, parse_all, reference_file
from ouster.sdk import core, pcap
from peers import start_bridge, udp_peer

RIG = """
world: {scene: [{box: [50, 36, 12], position: [3, 2, 4], reflectivity: 0.8},
                {box: [1, 1, 8], position: [6, 3, 0]}]}
platforms: {car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}}}
sensors: {lidar: {type: lidar, platform: car, %s}}
"""
OS1 = "preset: os1-64, rate: 10, columns: 512, output: organised"
POINT = np.dtype([("xyz", "3f4"), ("intensity", "f4"), ("time", "f4"), ("", "u4")])
NEW_YEAR_NS = 1_767_225_600 * 10**9


def frames_of(packets, info):
    batcher, frames = core.FrameBatcher(info), [core.LidarFrame(info)]
    for packet in packets:
        if batcher.batch(packet, frames[-1]):
            frames.append(core.LidarFrame(info))
    return frames[:-1]


def check_against(sweeps, frames, info):
    assert len(frames) == len(sweeps) > 0
    for sweep, frame in zip(sweeps, frames, strict=True):
        points = np.frombuffer(sweep.data, POINT).reshape(sweep.height, info.w, -1)[::-1]
        assert frame.timestamp.astype(
            np.int64
        ) - NEW_YEAR_NS - sweep.header.time_ns == pytest.approx(
            1e9 * points["time"][0, :, 0], abs=20
        )
        for echo, suffix in enumerate(["", "2"][: points.shape[2]]):
            ours, ranges = points[:, :, echo], frame.field("RANGE" + suffix)
            hits = np.isfinite(ours["xyz"][..., 0])
            assert hits.any() and ((ranges > 0) == hits).all()
            assert (
                np.linalg.norm(core.XYZLut(info)(ranges) - ours["xyz"], axis=2)[hits].max() < 1e-3
            )
            assert frame.field("REFLECTIVITY" + suffix) == pytest.approx(
                100 * ours["intensity"], abs=0.501
            )


@pytest.fixture
def capture(simulator, spawn, subscribe, tmp_path):
    def run_once(settings):
        run = simulator(RIG % settings, "--wait-for=2", "--speed=max", "--duration=0.2s")
        path = tmp_path / f"{len(list(tmp_path.glob('*.pcap')))}.pcap"
        bridge = spawn("bridge", "ouster", "--connect", run.endpoint, "--pcap", path)
        bodies, _ = subscribe(run.endpoint, END, "lidar/").until_end()
        assert "were dropped" not in bridge.finish()[1]
        source = pcap.PcapPacketSource(str(path))  # which finds the metadata beside it
        (info,) = source.sensor_info
        return (
            parse_all("PointCloud", bodies["lidar/"]),
            frames_of((p for _, p in source), info),
            info,
        )

    return run_once


@pytest.mark.parametrize("more", ["", ", returns: dual, divergence: 1 deg, first_azimuth: 40 deg"])
def test_a_capture_decodes_to_the_published_points(capture, more):
    check_against(*capture(OS1 + more))


def test_a_real_units_beams_come_back_as_they_went_in(capture):
    file = reference_file("ouster/3_0_1_os-122246000293-128.json")
    sweeps, frames, info = capture(f"rate: 10, output: organised, beams: {{file: '{file}'}}")
    check_against(sweeps, frames, info)
    real = core.SensorInfo(file.read_text())
    assert info.beam_azimuth_angles == pytest.approx(real.beam_azimuth_angles, abs=1e-5)
    assert info.lidar_to_sensor_transform == pytest.approx(real.lidar_to_sensor_transform, abs=1e-4)
    assert list(info.format.pixel_shift_by_row) == list(real.format.pixel_shift_by_row)


def test_every_output_gives_the_same_ranges(capture):
    outputs = ("organised", "dense", "range_image")
    ranges = [
        capture(OS1.replace("organised", one) + ", resolution: 2 mm")[1][0].field("RANGE")
        for one in outputs
    ]
    assert (ranges[0] == ranges[1]).all() and (ranges[0] == ranges[2]).all()


def test_live_packets_decode_too(simulator, spawn, subscribe, tmp_path):
    run = simulator(RIG % OS1, "--wait-for=2", "--duration=0.2s")
    peer, address = udp_peer()
    bridge = start_bridge(spawn, run, "ouster", "--metadata", tmp_path / "unit.json", to=address)
    subscriber = subscribe(run.endpoint, END, "lidar/")
    datagrams = [peer.recv(65536) for _ in range(2 * 512 // 16)]
    bridge.finish()
    info = core.SensorInfo((tmp_path / "unit.json").read_text())
    packets = [core.LidarPacket(core.PacketFormat(info)) for _ in datagrams]
    for packet, data in zip(packets, datagrams, strict=True):
        packet.buf[:], packet.host_timestamp = np.frombuffer(data, np.uint8), 1
    assert info.config.udp_port_lidar == peer.getsockname()[1]
    check_against(
        parse_all("PointCloud", subscriber.until_end()[0]["lidar/"]), frames_of(packets, info), info
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("preset: os1-64, rate: 10, spin: counterclockwise", "it spins counterclockwise"),
        ("preset: os1-64, rate: 10, fov: 90 deg", "do not fill a turn"),
        ("preset: os1-64, rate: 15", "1024x15, are none of"),
        ("preset: os1-64, rate: 10, beams: {count: 20}", "it has 20 beam(s)"),
        ("preset: mid360, rate: 10", "it does not spin"),
    ],
)
def test_a_lidar_that_is_no_ouster_is_refused(rig, settings, cause):
    file = rig(RIG % settings + "bridges: {unit: {protocol: ouster}}")
    assert cause in hilsense("check", file, status=2).stderr
