"""MuJoCo as the vehicle of mujoco.yaml. The argument is the bridge's `publish`, if it has one."""

import os
import sys
from pathlib import Path

import mujoco
import numpy as np

import hilsense

model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("iris.xml")))
data = mujoco.MjData(model)
with (
    hilsense.Control(os.environ.get("HILSENSE_ENDPOINT", hilsense.DEFAULT_ENDPOINT)) as control,
    hilsense.Subscriber(sys.argv[1] if sys.argv[1:] else "tcp://127.0.0.1:5560") as outputs,
):
    for frame in outputs:
        commands, time_ns = frame.controls[0, 0, :4], frame.message.next_time_ns
        data.ctrl[:] = np.where(commands > 0, 5.84e-6 * (100 + 1000 * commands) ** 2, 0)
        mujoco.mj_step(model, data, round((time_ns / 1e9 - data.time) / model.opt.timestep))
        orientation = data.qpos[[4, 5, 6, 3]]  # MuJoCo has w first
        motion = data.qpos[:3], orientation, data.qvel[:3], data.qvel[3:]
        control.send_state(hilsense.State("quad", *motion, time_ns=time_ns))
