"""What can go wrong on a GPU. Without one, these skip."""

import functools
import os
import signal
import subprocess
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from harness import END, HILSENSE, PATIENCE_S, blocks_in, hilsense, parse_all

from hilsense import Simulator, Subscriber

IMU = "sensors: {imu: {type: imu, rate: 1 kHz}}"
CUDA = "--backend=cuda"


@functools.cache
def has_gpu():
    return "HILSENSE_REQUIRE_GPU" in os.environ or Path("/dev/nvidiactl").exists()


pytestmark = [pytest.mark.alone, pytest.mark.skipif(not has_gpu(), reason="there is no GPU")]


def test_a_hundred_starts_and_stops(rig):
    path = rig(IMU)
    for _ in range(100):
        assert "20 frames sent" in hilsense("run", path, CUDA, "--duration=20ms").stderr


def test_a_signal_ends_a_run_whose_gate_sleeps(simulator, subscribe):
    run = simulator("sensors: {imu: {type: imu, rate: 250}}", CUDA)
    subscriber = subscribe(run.endpoint, END, "imu/")
    subscriber.next_of("imu/", "Imu")
    run.send_signal(signal.SIGINT)
    assert subscriber.until_end()[1].topics[0].sent > 0
    run.finish()


def test_two_processes_share_a_gpu(simulator, subscribe):
    runs = [simulator(IMU, CUDA, "--duration=1s", "--wait-for=1") for _ in range(2)]
    for subscriber in [subscribe(run.endpoint, END, "imu/") for run in runs]:
        assert len(subscriber.until_end()[0]["imu/"]) == 1000


def test_a_file_that_is_too_large_for_the_gpu_is_refused(rig):
    # 3 GB of state for each.
    sensors = "".join(f"\n  s{i}: {{type: imu, rate: 1, count: 16000000}}" for i in range(100))
    result = hilsense("run", rig("queue: 1000 GB\nsensors:" + sensors), CUDA, status=2)
    assert "of memory" in result.stderr


def test_memory_that_another_program_holds_gives_a_clear_error(rig):
    result = run_with_faults(rig(IMU.replace("rate", "count: 4000000, rate")), "--occupy")
    assert result.returncode == 1
    assert "the GPU failed to allocate" in result.stderr
    assert "out of memory" in result.stderr


def test_a_cuda_error_ends_the_run_with_a_clear_message(rig):
    result = run_with_faults(rig("sensors: {s: {type: trap, rate: 1 kHz}}"))
    assert result.returncode == 1
    assert "stopped:" in result.stderr
    assert "error: the GPU failed to" in result.stderr


def run_with_faults(path, *first):
    command = [
        Path(HILSENSE).with_name("hilsense_faulty"),
        *first,
        "run",
        path,
        CUDA,
        "--duration=5s",
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)


def test_frames_that_go_straight_into_their_messages_equal_the_cpu_s(simulator, subscribe):
    text = """
sensors: {imu: {type: imu, rate: 100, count: 20000, gyro: {noise_density: 0.1}}}
faults: [{sensor: imu, kind: offset, field: gyro, value: 5 rad/s, from: 0.2, until: 0.3}]
"""

    def gyro(backend):
        run = simulator(text, backend, "--duration=0.5s", "--wait-for=1")
        bodies, _ = subscribe(run.endpoint, END, "imu/").until_end()
        return np.array([frame.gyro for frame in parse_all("Imu", bodies["imu/"])])

    on_gpu = gyro(CUDA)
    assert on_gpu.shape == (50, 60000)
    assert np.abs(on_gpu - gyro("--backend=cpu")).max() < 1e-4


def test_shards_on_a_gpu_equal_the_single_run(rig, spawn, socket_folder):
    noisy = "sensors: {imu: {preset: adis16470, rate: 100, count: 5001, late_after: 30 s}}"
    run = ["run", rig(noisy), CUDA, "--print-endpoint", "--duration=0.2s", "--wait-for=1"]

    def gyro(process):
        parts = defaultdict(list)
        with Subscriber(process.endpoint, timeout=PATIENCE_S) as subscriber:
            for frame in subscriber:
                parts[frame.message.header.first_instance].append(list(frame.message.gyro))
        return len(parts), np.hstack([parts[first] for first in sorted(parts)])

    _, single = gyro(spawn(*run))
    ranks = [spawn(*run, f"--shard={i}/2", f"--meet=ipc://{socket_folder}/meet") for i in (0, 1)]
    parts, shared = gyro(ranks[0])
    assert parts == 2
    assert single.shape == (20, 3 * 5001)
    assert np.array_equal(single, shared)


def test_fit_tells_a_file_that_a_gpu_holds_from_one_that_it_does_not(rig):
    def report(settings, status):
        path = rig(f"sensors: {{imu: {{preset: adis16470, late_after: 1 s, {settings}}}}}")
        return hilsense("check", path, "--fit", CUDA, status=status).stdout

    assert "It fits" in report("rate: 100", 0)
    # 240 GB a second, which is several times what PCIe carries.
    assert "It fits" not in report("rate: 10 kHz, count: 1000000", 1)


LARGE = {
    "world": {"scene": [{"ground": 100}, {"box": [1, 4, 4], "position": [9, 0, 0]}]},
    "platforms": {"car": {"trajectory": {"line": {"velocity": [5, 0, 0]}}, "position": [0, 0, 2]}},
    "sensors": {
        "camera": {"type": "camera", "width": 640, "height": 480, "rate": 50, "platform": "car"},
        "lidar": {"preset": "os1-128", "rate": 10, "platform": "car"},
        "fleet": {"preset": "adis16470", "rate": 50, "count": 20001, "platform": "car"},
        "imu": {"preset": "adis16470", "rate": 50, "platform": "car"},
    },
    "faults": [{"sensor": "fleet", "kind": "scale", "field": "gyro", "factor": 2, "from": 0.5}],
    "queue": "16 MB",
}


def values_of(frame):
    if frame.name == "lidar":
        return frame.points["x"]
    return frame.image if frame.name == "camera" else frame.gyro


@pytest.mark.parametrize("transport", ["shared", "socket"])
def test_tensors_equal_the_host_s_arrays_and_outlast_the_simulator(transport):
    torch = pytest.importorskip("torch")

    def run(convert, **options):
        settings = {"backend": "cuda", "speed": "max", "duration": 1, "wait_for": 1}
        with Simulator(LARGE, program=HILSENSE, **settings) as simulator:
            frames = simulator.subscribe(**options)
            return {(f.name, f.header.sequence): convert(values_of(f)) for f in frames}

    stock = run(np.array, transport="socket")
    in_place = run(np.asarray, transport="shared")
    tensors = run(torch.from_dlpack, transport=transport, device=True)
    assert len(stock) == 160 and stock.keys() == in_place.keys() == tensors.keys()
    for key, array in stock.items():
        assert tensors[key].is_cuda and array.size > 0
        assert np.array_equal(in_place[key], array), key
        assert np.array_equal(tensors[key].cpu().numpy(), array), key


def test_an_image_for_the_gpu_alone_never_reaches_the_host():
    torch = pytest.importorskip("torch")
    with Simulator(LARGE, program=HILSENSE, backend="cuda", lockstep=True) as simulator:
        frames = simulator.subscribe("camera", device=True)
        simulator.control.step(0.1)
        frame = frames.receive()
        assert len(frame._body) < 1000
        address = frame.image.__cuda_array_interface__["data"][0]
        assert torch.from_dlpack(frame.image).data_ptr() == address
        assert torch.as_tensor(frame.image, device="cuda").data_ptr() == address
        host_arena = frames._source._receivers[0]._arena
        image = torch.from_dlpack(frame.image).cpu().numpy()
        assert image.any() and host_arena.find(image[300].tobytes()) == -1


def test_the_tensor_in_the_docs_is_on_the_gpu(capsys):
    pytest.importorskip("torch")
    (code,) = blocks_in("docs/shared-memory.md", "python")
    with Simulator(LARGE, program=HILSENSE, backend="cuda") as simulator:
        exec(code.replace("tcp://127.0.0.1:5555", simulator.endpoint), {})
    assert "torch.Size([480, 640, 3]) cuda:0" in capsys.readouterr().out


def test_windows_that_overlap_on_the_gpu_give_the_frames_of_one_sensor_alone():
    def images(numbers):
        camera = {"type": "camera", "width": 1920, "height": 1080, "rate": 50, "platform": "car"}
        sensors = {f"c{i}": camera | {"full_well": 1000} for i in numbers}
        rig = {key: LARGE[key] for key in ("world", "platforms")} | {"sensors": sensors}
        settings = {"backend": "cuda", "speed": "max", "duration": 0.4, "wait_for": 1}
        with Simulator(rig, program=HILSENSE, **settings) as simulator:
            return {(f.name, f.header.sequence): zlib.crc32(f.image) for f in simulator.subscribe()}

    together = images(range(3))
    assert len(set(together.values())) == 60
    assert together == images([0]) | images([1]) | images([2])
