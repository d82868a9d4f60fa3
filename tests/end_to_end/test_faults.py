"""Faults and links, as subscribers, `timing` and `export` see them."""

import json

from harness import END, hilsense, parse_all, read_csv

ROUGH = """
sensors:
  gnss: {type: gnss, rate: 200, late_after: 10 s}
  imu:
    type: imu
    rate: 1 kHz
    late_after: 10 s
    link: {latency: 3 ms, jitter: 1 ms, loss: 5%, duplicate: 5%, reorder: 5%}
faults:
  - {sensor: gnss, kind: dropout, from: 0.25 s, until: 0.5 s}
  - {sensor: gnss, kind: delay, delay: 50 ms, from: 0.6 s, until: 0.7 s}
  - {sensor: gnss, kind: dropout, from: 0.9 s}
"""


def test_jitter_keeps_frames_in_order_in_a_run_that_is_behind(simulator, subscribe):
    rig = "sensors: {imu: {type: imu, rate: 1 kHz, count: 20, link: {jitter: 1 ms}}}"
    run = simulator(rig, "--duration=30s", "--wait-for=1", "--speed=1000")
    bodies, _ = subscribe(run.endpoint, END, "imu/").until_end()
    indices = [frame.header.sample_index for frame in parse_all("Imu", bodies["imu/"])]
    assert indices == list(range(30_000))


def test_injected_loss_leaves_the_sequence_whole_and_is_repeatable(simulator, subscribe):
    def receive(*options):
        run = simulator(ROUGH, "--duration=1s", "--wait-for=1", *options)
        bodies, end = subscribe(run.endpoint, END, "imu/").until_end()
        headers = [frame.header for frame in parse_all("Imu", bodies["imu/"])]
        assert [header.sequence for header in headers] == list(range(end.topics[1].sent))
        return [(header.sample_index, header.is_duplicate) for header in headers], end.topics[1]

    frames, counts = receive()
    assert frames == receive("--speed=max")[0]
    assert frames != receive("--speed=max", "--seed=1")[0]
    assert frames != sorted(frames)
    assert counts.produced == 1000
    assert counts.dropped_injected == 1000 - len({index for index, _ in frames}) > 20
    assert counts.duplicated == sum(is_copy for _, is_copy in frames) > 20


def test_timing_never_takes_injected_loss_for_transport_loss(rig):
    report = json.loads(
        hilsense("timing", rig(ROUGH), "--duration=1s", "--floor=0", "--json=-").stdout
    )
    gnss, imu = report["topics"]["gnss"], report["topics"]["imu"]
    assert (gnss["expected"], gnss["received"], gnss["injected"], gnss["lost"]) == (200, 130, 70, 0)
    assert (imu["received"] + imu["injected"], imu["lost"], imu["off_schedule"]) == (1000, 0, 0)


def test_timing_tells_them_apart_when_it_joins_late(simulator):
    run = simulator(ROUGH.split("faults:")[0])
    result = hilsense("timing", "--connect", run.endpoint, "--duration=1s", "--floor=0", "--json=-")
    imu = json.loads(result.stdout)["topics"]["imu"]
    assert (imu["expected"], imu["lost"]) == (1000, 0)
    assert imu["injected"] > 10


def test_export_leaves_out_what_faults_remove(rig, tmp_path):
    hilsense("export", rig(ROUGH), "--duration=1s", "--out", tmp_path / "out")
    times = read_csv(tmp_path / "out/gnss.csv")["time_ns"]
    assert list(times) == [5e6 * k for k in [*range(50), *range(100, 180)]]
