"""JSBSim's Cessna as the vehicle of jsbsim.yaml. It starts in level flight, 100 km from the origin.

The argument is the bridge's `publish`, if it has one.
"""

import os
import sys

import jsbsim
from scipy.spatial.transform import Rotation

import hilsense

FOOT = 0.3048
STEP_S = 0.004
START = {"lat-geod-deg": 48, "long-gc-deg": 9.5, "h-sl-ft": 5000, "vc-kts": 90, "psi-true-deg": 45}
CHANNELS = ["aileron-cmd-norm", "elevator-cmd-norm", "rudder-cmd-norm", "throttle-cmd-norm"]


def trimmed_cessna() -> jsbsim.FGFDMExec:
    jsbsim.FGJSBBase().debug_lvl = 0  # type: ignore[no-untyped-call]
    fdm = jsbsim.FGFDMExec(None)
    fdm.load_model("c172p")
    fdm.set_dt(STEP_S)
    for name, value in START.items():
        fdm[f"ic/{name}"] = value
    fdm.run_ic()
    fdm["propulsion/set-running"] = -1
    fdm.do_trim(1)
    return fdm


def state_of(fdm: jsbsim.FGFDMExec, time_ns: int) -> hilsense.State:
    altitude = FOOT * fdm["position/geod-alt-ft"]
    angles = [fdm[f"attitude/{name}-rad"] for name in ("phi", "theta", "psi")]
    return hilsense.State(
        "plane",
        position=(fdm["position/lat-geod-deg"], fdm["position/long-gc-deg"], altitude),
        orientation=Rotation.from_euler("xyz", angles).as_quat(),
        velocity=[FOOT * fdm[f"velocities/v-{way}-fps"] for way in ("north", "east", "down")],
        angular_velocity=[fdm[f"velocities/{name}-rad_sec"] for name in "pqr"],
        time_ns=time_ns,
    )


def main() -> None:
    fdm = trimmed_cessna()
    with (
        hilsense.Control(os.environ.get("HILSENSE_ENDPOINT", hilsense.DEFAULT_ENDPOINT)) as control,
        hilsense.Subscriber(sys.argv[1] if sys.argv[1:] else "tcp://127.0.0.1:5560") as outputs,
    ):
        for frame in outputs:
            if frame.message.is_armed:
                for name, value in zip(CHANNELS, frame.controls[0, 0], strict=False):
                    fdm[f"fcs/{name}"] = value
            while fdm.get_sim_time() < frame.message.next_time_ns / 1e9 - STEP_S / 2:
                fdm.run()
            control.send_state(state_of(fdm, frame.message.next_time_ns))


if __name__ == "__main__":
    main()
