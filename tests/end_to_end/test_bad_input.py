"""Each gets one clear message and status 2, and destroys nothing."""

import os
import socket

import pytest
from harness import hilsense

IMU = "sensors: {imu: {type: imu, rate: 100}}"


def refusal(*arguments, **options):
    result = hilsense(*arguments, status=2, **options)
    errors = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    assert len(errors) == 1 and result.stdout == ""
    return errors[0]


@pytest.mark.parametrize("command", ["check", "run", "timing"])
def test_a_bad_file_is_named_with_its_line(rig, command):
    file = rig("sensors:\n  imu:\n    type: imu\n    rte: 100")
    assert f"{file}:4: sensors.imu: unknown key 'rte'; did you mean 'rate'?" in refusal(
        command, file
    )
    assert "rate must be above zero" in refusal(command, rig(IMU), "--set=sensors.imu.rate=0")
    assert "absent.yaml: cannot read it" in refusal(command, "absent.yaml")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--duration=0", "--duration: '0' must be above zero"),
        ("--duration=5m", "--duration: 'm' is a unit of another dimension"),
        ("--durtion=5", "did you mean '--duration'"),
        ("--speed=-1", "--speed"),
        ("--speed=1 --speed=2", "--speed is given twice"),
        ("--pacer=hybird", "did you mean 'hybrid'"),
        ("--backend=cpu --pacer=device-sleep", "needs a usable GPU"),
        ("--wait-for=-1", "--wait-for"),
        ("--publish=5555", "not an endpoint"),
        ("--set=sensors.imu.rte=5", "did you mean 'rate'"),
        ("second.yaml", "unexpected argument"),
        ("--seed 1 second.yaml", "unexpected argument 'second.yaml'; see"),
        ("--duration 10 s", "as in --duration 10s"),
        ("--set sensors.imu.rate=2 kHz", "as in --set sensors.imu.rate=2kHz"),
        ("--backend=GPU", "is called 'cuda'"),
    ],
)
def test_a_bad_argument_is_named(rig, arguments, cause):
    assert cause in refusal("run", rig(IMU), *arguments.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensors: {a: {type:imu, rate: 100}}", "'type:imu'; write `key: value`, with a space"),
        ("sensors:\n  a:\n    type:imu\n    rate:100", "put a space after each colon"),
        ("sensors: {a: {typ: imu, rate: 100}}", "'type' is missing; it has 'typ: imu'"),
        (IMU + "\nfaults: [{sensor: imu, kind:dropout}]", "with a space after the colon"),
        (
            IMU + "\nfaults: [{sensor: imu, type: dropout, start: 1}]",
            "'kind' is missing; it has 'type: dropout', 'start: 1'",
        ),
        (IMU + "\nplatforms: {p: {trajectory: circle}}", "as in `{circle: ...}`"),
        (IMU + "\nplatforms: {p: {trajectory: path.csv}}", "or `{file: PATH}`"),
        (IMU + "\nplatforms: {p: {trajectory: stil}}", "did you mean 'still'?"),
    ],
)
def test_a_slip_is_shown_with_its_remedy(rig, text, cause):
    assert cause in refusal("check", rig(text))


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("sensors.imu.rate=2kHz", "this adds a new 'imu'; did you mean 'car/imu'?"),
        ("sensors.cat/imu.rate=2kHz", "did you mean 'car/imu'?"),
        ("sensors.gps.rate=5", "this adds a new 'gps' beside car/imu"),
        ("platforms.cr.trajectory.circle.speed=3", "did you mean 'car'?"),
    ],
)
def test_an_override_of_a_wrong_name_is_told_the_right_one(rig, assignment, cause):
    file = rig("platforms: {car: {}}\nsensors: {car/imu: {type: imu, rate: 1, platform: car}}")
    assert cause in refusal("check", file, "--set", assignment)


def test_commands_need_their_operands(rig):
    assert "did you mean 'check'" in refusal("chek")
    assert "needs FILE" in refusal("run")
    assert "either FILE or --connect" in refusal("timing")
    assert "the file 's'" in refusal("timing", "--connect=ipc://absent", "--duration", 10, "s")
    assert "no deadlines" in refusal("timing", rig(IMU), "--speed=max")


def test_cuda_without_a_gpu_is_an_error_and_auto_says_so(rig):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "--backend cuda needs a usable GPU: " in refusal(
        "run", rig(IMU), "--backend=cuda", env=hidden
    )
    assert "back end: cpu" in hilsense("run", rig(IMU), "--duration=10ms", env=hidden).stderr


@pytest.mark.parametrize("command", ["run", "timing"])
def test_a_busy_port(rig, command):
    with socket.create_server(("127.0.0.1", 0)) as other:
        endpoint = f"tcp://127.0.0.1:{other.getsockname()[1]}"
        assert f"{endpoint}: another program is using it" in refusal(
            command, rig(IMU), "--publish", endpoint
        )


@pytest.mark.parametrize("name", ["notes.txt", "@notes"])
def test_an_ipc_path_that_is_a_file(rig, socket_folder, name):
    (socket_folder / name).write_text("precious")
    assert "is not a socket" in refusal(
        "run", rig(IMU), "--publish", f"ipc://{name}", cwd=socket_folder
    )
    assert (socket_folder / name).read_text() == "precious"


def test_an_ipc_path_that_is_in_use(rig, simulator, socket_folder):
    endpoint = simulator(IMU, "--publish", f"ipc://{socket_folder}/s").endpoint
    assert "another program is using it" in refusal("run", rig(IMU), "--publish", endpoint)
    assert "imu/" in hilsense("list", "--connect", endpoint).stdout


def test_no_file_is_overwritten_by_accident(rig):
    file = rig(IMU)
    before = file.read_text()
    assert "exists already" in refusal("init", file)
    assert "which is the input" in refusal("timing", file, "--json", file)
    assert "cannot write it" in refusal(
        "timing", file, "--html", file.parent / "absent/report.html"
    )
    log = file.with_name("log.csv")
    assert "which is the input" in refusal("allan", log, "--compare", file, "--json", file)
    assert "--html would overwrite the --json" in refusal(
        "timing", file, "--json=report", "--html=./report", cwd=file.parent
    )
    assert file.read_text() == before
