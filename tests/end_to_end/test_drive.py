"""The `drive` plant, against the closed forms of arcs, ramps and random walks."""

import numpy as np
import pytest
from harness import hilsense as command
from harness import read_csv
from scipy.spatial.transform import Rotation

from hilsense import Simulator

INSTANT = "max_acceleration: 1e6, slip_noise: 0"
ODOMETRY = "x y yaw linear lateral angular xx yy yaw_variance linear_variance angular_variance"


def yaw_of(truth):
    quaternions = np.column_stack([truth[f"orientation_{axis}"] for axis in "xyzw"])
    return np.unwrap(Rotation.from_quat(quaternions).as_rotvec()[:, 2])


def values_in(path, names):
    return dict(
        zip(names.split(), read_csv(path)["values"].reshape(-1, len(names.split())).T, strict=True)
    )


@pytest.fixture
def drive(rig):
    """Follows one command, and gives the truth, the odometry and the folder of all topics."""

    def export(told, settings, duration_s, platform="", more="", warning=None):
        file = rig(
            f"platforms: {{bot: {{{platform}}}}}\n"
            f"plants: {{base: {{type: drive, platform: bot, {settings}}}}}\n"
            f"variables: {{base/command: {{points: [[0, {list(told)}]]}}}}\n{more}"
        )
        out = file.with_suffix("")
        log = command("export", file, f"--duration={duration_s + 0.005}s", "--out", out).stderr
        assert warning in log if warning else "warning" not in log
        odometry = values_in(out / "variables/base/odometry.csv", ODOMETRY)
        return read_csv(out / "truth/bot.csv"), odometry, out / "variables/base"

    return export


def test_it_turns_about_its_axle(drive):
    settings = f"{INSTANT}, max_angular_acceleration: 1e6, axle: [-0.2, 0, 0]"
    truth, odometry, folder = drive(
        (1, 0.5), settings, 4, "position: [3, 1, 0.5], rpy: [0, 0, 90 deg]"
    )
    turned = 0.5 * (4 - 0.0005)  # its first step is a ramp
    own = [
        -0.2 + 2 * np.sin(turned) + 0.2 * np.cos(turned),
        2 - 2 * np.cos(turned) + 0.2 * np.sin(turned),
    ]
    assert [truth[f"position_{axis}"][-1] for axis in "xyz"] == pytest.approx(
        [3 - own[1], 1 + own[0], 0.5]
    )
    assert [odometry[name][-1] for name in ODOMETRY.split()[:6]] == pytest.approx(
        [*own, turned, 1, 0.1, 0.5]
    )
    wheels = values_in(folder / "wheels.csv", "left right")
    assert [wheels["left"][-1], wheels["right"][-1]] == pytest.approx([turned * 18, turned * 22])


def test_it_keeps_to_its_limits(drive):
    limits = "max_speed: 9, max_reverse_speed: 1.5, max_acceleration: 0.5, max_turn_rate: 0.4"
    truth = drive((-7, 3), limits + ", max_angular_acceleration: 0.2", 4)[0]
    time_s = truth["time_ns"] / 1e9
    speed = truth["velocity_x"] * np.cos(yaw_of(truth)) + truth["velocity_y"] * np.sin(
        yaw_of(truth)
    )
    assert speed == pytest.approx(-np.minimum(0.5 * time_s, 1.5), abs=1e-9)
    assert truth["angular_velocity_z"] == pytest.approx(np.minimum(0.2 * time_s, 0.4), abs=1e-9)


def test_a_car_turns_no_tighter_than_its_lock(drive):
    car = f"{INSTANT}, steering: ackermann, wheelbase: 2.5, wheel_separation: 1.6"
    car += ", max_steering_angle: 30 deg"
    truth, _, folder = drive((2, 9), car, 1)
    radius = 2.5 / np.tan(np.radians(30))
    assert truth["angular_velocity_z"][-1] == pytest.approx(2 / radius)
    steering = values_in(folder / "steering.csv", "left right")
    assert [steering["left"][-1], steering["right"][-1]] == pytest.approx(
        np.arctan(2.5 / (radius + np.array([-0.8, 0.8])))
    )
    assert not yaw_of(drive((0, 1), car, 1)[0]).any()


def test_a_wrong_radius_and_separation_bend_the_odometry_alone(drive):
    truth, odometry, _ = drive((1, 0), f"{INSTANT}, radius_error: [0, 0.01]", 5)
    assert not truth["position_y"].any()
    assert odometry["yaw"][-1] == pytest.approx(truth["position_x"][-1] * (1 / 1.01 - 1) / 0.4)
    truth, odometry, _ = drive((0, 1), "slip_noise: 0, separation_error: 0.05", 2)
    assert odometry["yaw"][-1] == pytest.approx(1.05 * yaw_of(truth)[-1])


def test_slip_is_a_random_walk_whose_variance_is_reported(rig, tmp_path):
    count, length, noise = 64, 4, 0.003
    plant = (
        f"{{type: drive, platform: p%d, max_acceleration: 1e6, step: 10 ms, slip_noise: {noise}}}"
    )
    text = "platforms:\n" + "".join(f"  p{i}: {{}}\n" for i in range(count))
    text += "plants:\n" + "".join(f"  d{i}: {plant % i}\n" for i in range(count))
    text += "variables:\n" + "".join(
        f"  d{i}/command: {{points: [[0, [2, 0]]]}}\n" for i in range(count)
    )
    command("export", rig(text), "--duration=2.005s", "--out", tmp_path)
    runs = [values_in(tmp_path / f"variables/d{i}/odometry.csv", ODOMETRY) for i in range(count)]
    yaw_variance = 2 * noise**2 * length / 0.4**2
    for name, reported, variance in [
        ("x", "xx", noise**2 * length / 2),
        ("y", "yy", yaw_variance * length**2 / 3),
        ("yaw", "yaw_variance", yaw_variance),
    ]:
        assert np.mean([run[reported][-1] for run in runs]) == pytest.approx(
            variance, rel=0.2 if name == "x" else 0.01
        )
        assert np.std([run[name][-1] for run in runs]) == pytest.approx(variance**0.5, rel=0.3)
    for name in ("linear", "angular"):
        speeds = np.concatenate([run[name][1:] for run in runs])
        assert np.var(speeds) == pytest.approx(runs[0][f"{name}_variance"][1:].mean(), rel=0.05)


@pytest.mark.parametrize(
    ("obstacle", "stop"),
    [
        ("{box: [0.001, 9, 9], position: [2.0005, 0, 0]}", 1.8),
        ("{box: [1, 1, 1], position: [2.7071, 0.1, 0], rpy: [0, 0, 45 deg]}", 1.8),
        (
            ", ".join(
                f"{{cylinder: {{radius: 0.5, height: 1}}, position: [2.5, {y}, 0]}}" for y in (0, 5)
            ),
            1.8,
        ),
        ("{box: [1, 1, 1], position: [2, 0.71, 0]}", None),
        ("{box: [1, 9, 1], position: [2, 0, 0.86]}", None),
        ("{box: [1, 9, 0.08], position: [2, 0, 0]}", None),
    ],
    ids=["sheet", "corner", "instance", "beside", "overhead", "sill"],
)
def test_its_body_stops_at_what_is_in_its_way(drive, obstacle, stop):
    truth, odometry, _ = drive(
        (3, 0), "slip_noise: 0", 3, more=f"world: {{scene: [{{ground: 99}}, {obstacle}]}}"
    )
    assert truth["position_x"].max() == pytest.approx(stop or 9 - 2.25, abs=2e-3)
    assert odometry["x"][-1] == pytest.approx(truth["position_x"][-1])


def test_one_that_starts_in_a_wall_is_warned_of_and_can_leave(drive):
    scene = "world: {scene: [{box: [0.1, 9, 9]}, {box: [1, 9, 9], position: [2.5, 0, 0]}]}"
    truth = drive((3, 0), "", 3, more=scene, warning="it starts in touch with the scene")[0]
    assert truth["position_x"][-1] == pytest.approx(1.8, abs=2e-3)


@pytest.mark.parametrize(("timeout_s", "distance"), [(0.3, 0.7), (0, 2)])
def test_it_brakes_when_the_commands_stop(timeout_s, distance, backend):
    plant = {
        "type": "drive",
        "platform": "bot",
        "max_acceleration": 1e6,
        "command_timeout": timeout_s,
    }
    rig = {"platforms": {"bot": {}}, "plants": {"base": plant}}
    with Simulator(rig, lockstep=True, wait_for=1, backend=backend) as simulator:
        frames = simulator.subscribe()
        for length_s in (0.2, 0.2, 1.605):
            step = simulator.control.step(length_s, variables={"base/command": [1, 0]})
        truth = [frame for frame in frames.catch_up(step) if frame.name == "truth/bot"]
    assert truth[-1].position[0, 0, 0] == pytest.approx(distance, abs=1e-3)


@pytest.mark.parametrize(
    ("platform", "plant", "more", "cause"),
    [
        ("rpy: [1 deg, 0, 0]", "", "", "a drive stays level"),
        ("", "wheelbase: 2", "", "'steering: ackermann'"),
        ("", "", "variables: {d/wheels: {unit: deg}}", "must keep its own 'count' and 'unit'"),
    ],
)
def test_what_cannot_work_is_refused(rig, platform, plant, more, cause):
    text = f"platforms: {{b: {{{platform}}}}}\n"
    text += f"plants: {{d: {{type: drive, platform: b, {plant}}}}}\n{more}"
    assert cause in command("check", rig(text), status=2).stderr
