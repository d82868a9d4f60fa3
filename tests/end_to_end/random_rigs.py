"""Draws small rate files that combine features, and works out their schedules."""

from fractions import Fraction

SCALARS = {
    "imu": {"gyro": {"noise": 0.01, "random_walk": 0.01}},
    "analog": {"noise": 0.1, "signal": [{"sine": {"frequency": 7, "amplitude": 1}}]},
    "gnss": {},
    "barometer": {},
    "magnetometer": {},
    "encoder": {},
    "range": {},
}
RAYS = {
    "lidar": {"columns": 16},
    "camera": {"width": 8, "height": 6, "output": "depth"},
    "radar": {},
}
TRUTH = {"rate": "20"}
"""How the variables and the drone's state are published."""
VARIANTS = {
    "analog": {"signal": [{"variable": "level"}]},
    "gnss": {"constellations": ["gps", "galileo"], "raw": True},
    "camera": {"output": "rgb", "samples": 2, "shutter": "3 ms", "lighting": "bounce",
               "auto_exposure": {}},
}  # fmt: skip


def ms(value):
    return f"{value} ms"


def sometimes(draw, chance, **settings):
    return {key: value for key, value in settings.items() if draw.random() < chance}


def draw_sensor(draw, endpoints):
    kind = draw.choice([*SCALARS, *RAYS])
    sensor = {"type": kind, "late_after": "60 s", "publish": draw.choice(endpoints)}
    if kind in RAYS:
        sensor |= RAYS[kind] | {"rate": draw.choice(["5", "10", "30000/1001"])}
    else:
        sensor |= SCALARS[kind] | {"rate": draw.choice(["3", "50", "400", "1000/3"])}
        sensor |= sometimes(draw, 0.4, block=draw.randint(2, 9), count=draw.randint(2, 4))
    if draw.random() < 0.5:
        sensor |= VARIANTS.get(kind, {})
    if kind == "lidar" and draw.random() < 0.5:
        del sensor["columns"]
        sensor |= {"preset": "vlp16", "rate": "10", "output": "range_image"}
    if kind != "analog":
        # The manual's one exception: a sweep that a plant moves depends on the pace.
        sensor["platform"] = draw.choice(["car", "fleet"] + ["drone"] * (kind != "lidar"))
    link = sometimes(
        draw, 0.4, latency=ms(draw.randint(1, 300)), jitter=ms(5), loss=0.2, duplicate=0.1,
        reorder=0.2,
    )  # fmt: skip
    return sensor | sometimes(
        draw, 0.3, phase=ms(draw.randint(1, 90)), latency=ms(draw.randint(1, 250)), link=link,
        clock={"offset": ms(draw.randint(-20, 20))},
    )  # fmt: skip


def draw_fault(draw, sensor, duration_ms):
    kinds = [
        {"kind": "dropout"},
        {"kind": "stuck"},
        {"kind": "garbage"},
        {"kind": "delay", "delay": ms(draw.randint(1, 600))},
    ]
    begins = draw.choice([0, draw.randrange(duration_ms)])
    window = {"from": ms(begins), "duration": ms(draw.randint(1, duration_ms))}
    return {"sensor": sensor} | draw.choice(kinds) | window


def draw_rig(draw, folder, duration_ms):
    endpoints = [f"ipc://{folder}/{i}" for i in range(draw.randint(1, 3))]
    sensors = {f"s{i}": draw_sensor(draw, endpoints) for i in range(draw.randint(1, 5))}
    circle = {"circle": {"radius": 10, "speed": 5}}
    return {
        "seed": draw.randrange(1000),
        "publish": endpoints[0],
        "world": {
            "start_time": "2026-03-01T12:00:00Z",
            "scene": [{"ground": 100, "position": [0, 0, -1]}],
        },
        "platforms": {
            "car": {"trajectory": circle},
            "fleet": {"trajectory": circle, "count": 2},
            "drone": {"truth_rate": TRUTH["rate"]},
        },
        "variables": {
            "level": {"points": [[0, 0], [1, 5]]} | TRUTH,
            "motors": {"count": 4, "initial": 0.8} | TRUTH,
            "quad/speeds": TRUTH,
        },
        "plants": {"quad": {"type": "multirotor", "platform": "drone", "motors": "motors"}},
        "sensors": sensors,
        "faults": [
            draw_fault(draw, draw.choice([*sensors]), duration_ms)
            for _ in range(draw.randint(0, 3))
        ],
    }


def ns_of(sensor, key):
    return int(sensor.get(key, "0 ms").split()[0]) * 10**6


def sample_time_ns(sensor, index):
    return ns_of(sensor, "phase") + int(index * 10**9 / Fraction(sensor["rate"]))


def first_samples(sensor, duration_ns):
    """The index of each frame's first sample."""
    index = 0
    while sample_time_ns(sensor, index) < duration_ns:
        yield index
        index += sensor.get("block", 1)


def deadline_ns(sensor, index, span_ns):
    last = index + sensor.get("block", 1) - 1
    return sample_time_ns(sensor, last) + span_ns + ns_of(sensor, "latency")
