import collections
import contextlib
import json
import os
import re
import resource
import signal
import struct
from pathlib import Path

import pytest
from harness import ANY_PORT, DESCRIBE, END, STATS, Process, hilsense, json_lines, parse_all
from mcap.exceptions import McapError
from mcap.records import Channel, Message
from mcap.stream_reader import StreamReader
from mcap.writer import CompressionType
from mcap_protobuf.writer import Writer
from recordings import logged, messages, record, summary_of, wait_until_size

RIG = """
sensors:
  imu: {preset: adis16470, rate: 1 kHz, latency: 200 us, clock: {offset: 3 ms}}
  shake: {type: analog, rate: 51.2 kHz, count: 16, block: 512, signal: [{white: {density: 0.01}}]}
"""
TYPES = {"imu/": "Imu", "shake/": "Analog"}
UNPACED = ("--speed", "max")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """One second of the rig and of an IMU on another endpoint, recorded unpaced."""
    folder = tmp_path_factory.mktemp("replay")
    far = f"  far: {{type: imu, rate: 10, publish: 'ipc://@hilsense-test-{os.getpid()}'}}"
    (folder / "rig.yaml").write_text(RIG + far)
    options = ("--duration", "1s", *UNPACED, "--wait-for", 1, "--print-endpoint")
    with Process("run", folder / "rig.yaml", "--publish", ANY_PORT, *options) as run:
        try:
            record(run, folder / "rig.mcap")
        finally:
            run.kill()
    return folder / "rig.mcap"


@pytest.fixture
def replay(spawn):
    common = ("--publish", ANY_PORT, "--print-endpoint", "--wait-for", 1)
    return lambda path, *options: spawn("replay", path, *common, *options)


@pytest.fixture
def played(replay, subscribe):
    """Gives a whole replay's frames by topic, its end message and what it said."""

    def play(path, *options, status=0):
        process = replay(path, *options)
        bodies, end = subscribe(process.endpoint, "", rcvhwm=0).until_end()
        frames = {topic: parse_all(name, bodies.get(topic, [])) for topic, name in TYPES.items()}
        return frames, end, process.finish(status)[1]

    return play


def content(frame):
    """All but what belongs to one run's transport."""
    copy = type(frame).FromString(frame.SerializeToString())
    for field in ("run_id", "sequence", "due_ns", "sent_ns", "pace_changes"):
        copy.header.ClearField(field)
    return copy.SerializeToString()


def test_a_replay_is_a_new_run_of_the_same_frames(recorded, played):
    frames, end, _ = played(recorded, *UNPACED)
    original = messages(recorded)
    for topic, found in frames.items():
        assert list(map(content, found)) == list(map(content, original[topic]))
        assert [frame.header.sequence for frame in found] == list(range(len(found)))
        assert found[0].header.run_id == end.header.run_id != original[topic][0].header.run_id
    assert end.reason == end.COMPLETED
    assert {one.topic: one.sent for one in end.topics} == {"imu/": 1000, "shake/": 100, "far/": 10}


def test_deadlines_keep_the_recorded_spacing_and_nothing_is_early(recorded, played):
    frames, _, _ = played(recorded, "--speed", 4)
    zero_ns = frames["imu/"][0].header.due_ns - 200_000 // 4
    for k, frame in enumerate(frames["imu/"]):
        assert frame.header.due_ns - zero_ns == (k * 10**6 + 200_000) // 4
    for k, frame in enumerate(frames["shake/"]):
        assert abs(frame.header.due_ns - zero_ns - (512 * k + 511) / 51_200 / 4 * 1e9) <= 1
    assert all(f.header.sent_ns >= f.header.due_ns for found in frames.values() for f in found)


def test_a_range_keeps_its_times_and_a_loop_carries_them_on(recorded, played):
    options = ("--from", "0.5s", "--until", "0.6s", "--loop", "--duration", "250ms")
    frames, _, told = played(recorded, *options, *UNPACED)
    original = messages(recorded)["imu/"]
    assert len(frames["imu/"]) == 250 and len(frames["shake/"]) == 25 and "warning" not in told
    for k, frame in enumerate(frames["imu/"], 500):
        assert frame.accel == original[500 + k % 100].accel
        assert (frame.header.sample_index, frame.header.time_ns) == (k, k * 10**6)
        assert frame.header.stamp_ns == (k + 3) * 10**6 == round(frame.timestamp * 1e9)
    _, _, told = played(recorded, "--until", "15ms", "--loop", "--duration", "50ms", *UNPACED)
    assert "shake/" in told and "off its grid" in told


def timing_of(process, folder):
    report = folder / "timing.json"
    hilsense("timing", "--connect", process.endpoint, "--max-p99", "30s", "--json", report)
    return json.loads(report.read_text())["topics"]["imu"]


@pytest.mark.parametrize(
    ("options", "frames"),
    [
        ((), 1000),
        (("--until", "0.1s", "--loop", "--duration", "0.4s"), 400),
        (("--from", "0.5s"), 300),  # having joined late, it lets 100 real milliseconds pass
    ],
)
def test_the_timing_test_measures_a_replay(recorded, replay, tmp_path, options, frames):
    imu = timing_of(replay(recorded, "--speed", 2, *options), tmp_path)
    assert (imu["expected"], imu["received"], imu["lost"]) == (frames, frames, 0)


def test_it_serves_our_clients_and_ends_on_ctrl_c(recorded, replay, subscribe):
    process = replay(recorded, "--loop")
    listing = hilsense("list", "--connect", process.endpoint).stdout
    assert listing.count(process.endpoint) == 3 and "hilsense.v1.Analog" in listing
    listener = subscribe(process.endpoint, STATS, END)
    echoed = hilsense("echo", "far", "--count", 2, "--connect", process.endpoint).stdout
    assert [int(line["header"]["time_ns"]) for line in json_lines(echoed)] == [0, 10**8]
    while listener.next_of(STATS, "Stats").topics[0].sent == 0:
        pass
    process.send_signal(signal.SIGINT)
    end = listener.next_of(END, "End")
    assert end.reason == end.INTERRUPTED
    process.finish()


def frames_in_whole_chunks(path):
    topics, counts = {}, collections.Counter()
    with path.open("rb") as file, contextlib.suppress(McapError, struct.error):
        for one in StreamReader(file).records:
            if isinstance(one, Channel):
                topics[one.id] = one.topic
            elif isinstance(one, Message) and topics[one.channel_id] in TYPES:
                counts[topics[one.channel_id]] += 1
    return counts


def test_a_killed_recorders_file_replays(simulator, spawn, played, tmp_path):
    path = tmp_path / "killed.mcap"
    run = simulator(RIG, "--wait-for", 1)
    recorder = spawn("record", path, "--connect", run.endpoint)
    wait_until_size(path, 1_500_000)
    recorder.kill()
    recorder.wait()
    frames, _, told = played(path, *UNPACED)
    assert "never finished" in told
    assert [f.header.sample_index for f in frames["imu/"]] == list(range(len(frames["imu/"])))
    assert {topic: len(found) for topic, found in frames.items()} == frames_in_whole_chunks(path)
    assert len(frames["shake/"]) > 10


def test_a_full_disk_keeps_and_indexes_what_fitted(simulator, played, tmp_path):
    path = tmp_path / "full.mcap"
    run = simulator(RIG, *UNPACED, "--wait-for", 1)
    result = hilsense(
        *("record", path, "--connect", run.endpoint, "--compression", "none"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_700_000, 2_700_000)),
    )
    assert f"{path}: cannot write it: File too large" in result.stderr
    frames, _, _ = played(path, *UNPACED)
    kept = messages(path)
    assert len(frames["shake/"]) == len(kept["shake/"]) > 10
    assert len(frames["imu/"]) == len(kept["imu/"])


def test_a_damaged_chunk_ends_the_replay_after_all_that_precedes_it(recorded, played, tmp_path):
    chunk = [one for one in summary_of(recorded).chunk_indexes if one.compressed_size > 1e5][1]
    data = bytearray(recorded.read_bytes())
    data[chunk.chunk_start_offset + chunk.chunk_length // 2] ^= 0xFF
    path = tmp_path / "damaged.mcap"
    path.write_bytes(data)
    frames, end, told = played(path, *UNPACED, status=1)
    assert f"{path}: offset {chunk.chunk_start_offset}" in told and end.reason == end.FAILED
    before = [
        time_ns for time_ns, _ in logged(recorded)["imu/"] if time_ns < chunk.message_start_time
    ]
    assert len(frames["imu/"]) == len(before) > 0
    assert len(played(path, *UNPACED, "--from", "0.99s")[0]["imu/"]) == 10


@pytest.mark.parametrize("compression", CompressionType)
def test_a_recording_that_another_program_edited_replays(recorded, played, tmp_path, compression):
    path = tmp_path / "edited.mcap"
    original = logged(recorded)
    with path.open("wb") as file, Writer(file, compression=compression) as writer:
        for time_ns, imu in original["imu/"]:
            imu.gyro[2] = 42
            writer.write_message("imu/", imu, log_time=time_ns)
        writer.write_message(DESCRIBE, original[DESCRIBE][0][1], log_time=original[DESCRIBE][0][0])
    frames, _, _ = played(path, *UNPACED)
    assert list(map(content, frames["imu/"])) == [content(imu) for _, imu in original["imu/"]]


def test_a_replay_states_its_wire_version_and_refuses_a_newer(
    recorded, replay, subscribe, tmp_path
):
    listener = subscribe(replay(recorded).endpoint, DESCRIBE)
    assert listener.next_of(DESCRIBE, "Describe").format_version == 1
    path = tmp_path / "newer.mcap"
    time_ns, description = logged(recorded)[DESCRIBE][0]
    description.format_version = 2
    with path.open("wb") as file, Writer(file) as writer:
        writer.write_message(DESCRIBE, description, log_time=time_ns)
    told = hilsense("replay", path, "--publish", ANY_PORT, status=2).stderr
    assert f"{path}: its frames have wire format 2" in told


def test_faults_replay_as_they_happened(simulator, played, replay, tmp_path):
    text = """
sensors:
  imu: {type: imu, rate: 1 kHz, link: {latency: 1 ms, jitter: 2 ms, loss: 5%, duplicate: 5%}}
faults:
  - {sensor: imu, kind: delay, delay: 30 ms, from: 50 ms, until: 60 ms}
  - {sensor: imu, kind: dropout, from: 100 ms, until: 150 ms}
  - {sensor: imu, kind: dropout, from: 280 ms}
"""
    path = tmp_path / "faults.mcap"
    record(simulator(text, "--duration", "0.3s", *UNPACED, "--wait-for", 1), path)
    original = messages(path)
    frames, end, _ = played(path, *UNPACED)
    assert list(map(content, frames["imu/"])) == list(map(content, original["imu/"]))
    assert str(end.topics[0]) == str(original[END][0].topics[0])
    removed = end.topics[0].dropped_injected
    assert removed > 70 and end.topics[0].duplicated > 0

    imu = timing_of(replay(path, "--loop", "--duration", "0.6s", "--speed", 2), tmp_path)
    assert (imu["expected"], imu["received"], imu["lost"]) == (600, 600 - 2 * removed, 0)


def test_topics_can_have_endpoints_of_their_own(recorded, replay, socket_folder, tmp_path):
    apart = f"ipc://{socket_folder}/shake"
    process = replay(recorded, *UNPACED, "--publish", f"shake={apart}")
    record(process, tmp_path / "again.mcap")
    again, original = logged(tmp_path / "again.mcap"), logged(recorded)
    endpoints = [info.endpoint for info in again[DESCRIBE][0][1].topics]
    assert endpoints == [process.endpoint, apart, process.endpoint]
    for topic in TYPES:
        assert [(at, content(m)) for at, m in again[topic]] == [
            (at, content(m)) for at, m in original[topic]
        ]
    told = hilsense("replay", recorded, "--publish", f"shak={apart}", status=2).stderr
    assert "did you mean 'shake/'" in told


def test_the_sample_of_version_1_still_replays(played):
    """Never record it again: it stands for the files that users already have."""
    frames, end, _ = played(Path(__file__).with_name("version_1.mcap"), *UNPACED)
    assert [frame.header.time_ns for frame in frames["imu/"]] == [k * 10**7 for k in range(10)]
    assert frames["imu/"][9].accel == pytest.approx([0, 0, 9.80665])
    assert [list(frame.values) for frame in frames["shake/"]] == [[1.5] * 10] * 2
    assert end.reason == end.COMPLETED


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "empty"), (b"sensors: {}\n", "not an MCAP"), (100, "no frames")],
)
def test_what_is_no_recording_is_refused(recorded, tmp_path, content, cause):
    path = tmp_path / "bad.mcap"
    if content is not None:
        path.write_bytes(recorded.read_bytes()[:content] if isinstance(content, int) else content)
    told = hilsense("replay", path, "--publish", ANY_PORT, status=2).stderr
    assert re.search(f"{path}: .*{cause}", told)


def test_a_range_outside_the_recording_is_refused(recorded):
    told = hilsense("replay", recorded, "--from", "2s", "--publish", ANY_PORT, status=2).stderr
    assert "to 1 s" in told
