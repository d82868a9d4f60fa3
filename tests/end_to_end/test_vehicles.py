"""The multirotor against MuJoCo, and states from JSBSim in its own frames."""

import math

import mujoco
import numpy as np
import pytest
from harness import ANY_PORT, ROOT
from jsbsim_vehicle import FOOT, state_of, trimmed_cessna
from pytest import approx
from scipy.spatial.transform import Rotation

import hilsense

EXAMPLES = ROOT / "examples/autopilot"


def test_a_tumbling_flight_matches_mujocos():
    commands = np.random.default_rng(1).uniform(0.6, 0.85, (20, 4))
    points = [[k / 10, row] for k, row in enumerate(commands.tolist())]
    inertia = [[0.03, 0.002, -0.004], [0.002, 0.04, 0.001], [-0.004, 0.001, 0.06]]
    plant = {"type": "multirotor", "platform": "p", "inertia": inertia}
    plant |= {"spin_up": 0, "spin_down": 0, "rotor_drag": 0}
    setup = {
        "variables": {"a/motors": {"points": points, "interpolation": "hold"}},
        "platforms": {"p": {"position": [0, 0, 100]}},
        "plants": {"a": plant},
    }
    with hilsense.Simulator(setup, duration="2s", speed="max", wait_for=1) as simulator:
        truth = list(simulator.subscribe("truth/p"))

    text = (EXAMPLES / "iris.xml").read_text()
    tensor = 'fullinertia="0.03 0.04 0.06 0.002 -0.004 0.001"'
    model = mujoco.MjModel.from_xml_string(
        text.replace('diaginertia="0.029125 0.029125 0.055225"', tensor)
    )
    model.opt.timestep = 1e-4
    data = mujoco.MjData(model)
    data.qpos[2] = 100
    assert len(truth) == 200
    for k, frame in enumerate(truth):
        assert frame.position[0, 0] == approx(data.qpos[:3], abs=1e-5)
        assert frame.velocity[0, 0] == approx(data.qvel[:3], abs=1e-5)
        assert frame.angular_velocity[0, 0] == approx(data.qvel[3:], abs=1e-5)
        assert abs(frame.orientation[0, 0] @ data.qpos[[4, 5, 6, 3]]) == approx(1, abs=1e-10)
        data.ctrl[:] = 5.84e-6 * (100 + 1000 * commands[k // 10]) ** 2
        mujoco.mj_step(model, data, 100)
    assert abs(data.qpos[3]) < 0.95


def live_rig(frame, **sensors):
    return {
        "control": ANY_PORT,
        "world": {"origin": {"latitude": 47.397742, "longitude": 8.545594, "altitude": 488}},
        "platforms": {"plane": {"trajectory": {"live": {"frame": frame}}}},
        "sensors": {
            name: {"rate": 250, "platform": "plane"} | settings
            for name, settings in sensors.items()
        },
    }


def test_a_turn_100_km_from_the_origin_reads_as_it_does_in_jsbsim(backend):
    imu = {"type": "imu", "sampling": "mean"}
    setup = live_rig("geodetic", imu=imu, gnss={"type": "gnss"}, pitot={"type": "airspeed"})
    fdm = trimmed_cessna()
    fdm["fcs/aileron-cmd-norm"] = 0.15
    with hilsense.Simulator(setup, lockstep=True, backend=backend) as simulator:
        frames = iter(simulator.subscribe())
        for k in range(750):
            state = state_of(fdm, 4_000_000 * k)
            simulator.control.step(0.004, state)
            now = {frame.name: frame for frame in (next(frames) for _ in range(3))}
            fix, inertial = now["gnss"], now["imu"]
            assert (fix.latitude.item(), fix.longitude.item()) == approx(
                state.position[:2], abs=1e-9, rel=0
            )
            assert fix.altitude.item() == approx(state.position[2], abs=1e-4)
            north, east, down = state.velocity
            assert fix.velocity[0, 0] == approx([east, north, -down], abs=1e-4)
            pressure = 47.880259 * fdm["aero/qbar-psf"]
            assert now["pitot"].differential_pressure.item() == approx(pressure, rel=0.01)
            if k > 100:
                # JSBSim's gravity is that of the place, and its Earth turns.
                force = [fdm[f"forces/fb{axis}-total-lbs"] for axis in "xyz"]
                felt = FOOT / fdm["inertia/mass-slugs"] * np.array(force) * [1, -1, -1]
                assert inertial.accel[0, 0] == approx(felt, abs=0.02)
                rates = np.array(state.angular_velocity) * [1, -1, -1]
                assert inertial.gyro[0, 0] == approx(rates, abs=1e-3)
            fdm.run()
        assert "warning" not in simulator.log
    assert fdm["attitude/phi-rad"] > math.radians(10)


def test_north_east_down_states_become_the_worlds():
    with hilsense.Simulator(live_rig("ned", pose={"type": "truth"}), lockstep=True) as simulator:
        frames = iter(simulator.subscribe())
        # Heading north, with its nose 30 degrees up.
        attitude = Rotation.from_euler("y", 30, degrees=True).as_quat()
        motion = [1, 2, -3], attitude, [4, 5, -6], [7, 8, 9], [1, 0, 0], [0, 0, 2]
        simulator.control.step(0.004, hilsense.State("plane", *motion))
        truth = next(frames)
    assert truth.position[0, 0] == approx([2, 1, 3])
    assert (truth.velocity[0, 0], truth.acceleration[0, 0]) == (
        approx([5, 4, 6]),
        approx([0, 1, 0]),
    )
    assert truth.angular_velocity[0, 0] == approx([7, -8, -9])
    assert truth.angular_acceleration[0, 0] == approx([0, 0, -2])
    nose, left, _ = Rotation.from_quat(truth.orientation[0, 0].copy()).as_matrix().T
    assert (nose, left) == (approx([0, 0.75**0.5, 0.5]), approx([-1, 0, 0]))


def test_geodetic_states_need_an_origin_and_degrees():
    setup = live_rig("geodetic", pose={"type": "truth"})
    with (
        hilsense.Simulator(setup, lockstep=True) as simulator,
        pytest.raises(hilsense.Error, match="1000, 0 is no latitude and longitude"),
    ):
        simulator.control.step(0.004, hilsense.State("plane", [1000, 0, 0]))
    del setup["world"]
    with pytest.raises(hilsense.Error, match="need 'world.origin'"):
        hilsense.Simulator(setup).close()


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_velocity_that_does_not_match_the_positions_gets_one_warning(is_swapped):
    with hilsense.Simulator(live_rig("enu", imu={"type": "imu"}), lockstep=True) as simulator:
        for k in range(150):
            east = 3 * (k % 70) / 50  # a model that is reset is no cause
            velocity = [0, 3, 0] if is_swapped else [3, 0, 0]
            simulator.control.step(0.02, hilsense.State("plane", [east, 0, 0], velocity=velocity))
    warning = "changes at [3.00, 0.00, 0.00] m/s, and their velocity is [0.00, 3.00, 0.00] m/s"
    assert simulator.log.count("disagree") == simulator.log.count(warning) == is_swapped
