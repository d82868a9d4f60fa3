"""Version 1 of the rate file and of the wire. Its samples stand for what users already have, so a
failure here is mended in the program, never in the samples."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from bags import write_bag
from can_peer import DBC
from fmus import build_spring
from google.protobuf import descriptor_pb2, json_format, message_factory
from harness import ANY_PORT, DESCRIBE, END, hilsense

SAMPLES = Path(__file__).with_name("version_1")
RATE_FILES = [
    "every_key.yaml",
    "other_keys.yaml",
    "dipole.yaml",
    "loop.yaml",
    "light_and_sky.yaml",
    "logs.yaml",
]
Field = descriptor_pb2.FieldDescriptorProto


def keys_in(node, prefix=""):
    if isinstance(node, list):
        for item in node:
            yield from keys_in(item, prefix + "[]")
    if isinstance(node, dict):
        for key, value in node.items():
            name = f"{prefix}.{key}".lstrip(".")
            yield name
            yield from keys_in(value, name)


def test_the_sample_rate_files_use_every_key():
    used = set()
    for name in RATE_FILES:
        file = yaml.safe_load((SAMPLES / name).read_text())
        parts = [("The file", file)]
        for kind in ("platform", "variable", "plant", "bridge"):
            parts += [(f"Each {kind}", entry) for entry in file.get(kind + "s", {}).values()]
        for bridge in file.get("bridges", {}).values():
            sent = bridge.get("send", {}).values()
            parts += [("Each message that a CAN bridge sends", message) for message in sent]
        for sensor in file["sensors"].values():
            parts += [("Each sensor", sensor), (f"`{sensor.get('type')}`", sensor)]
        used |= {(title, key) for title, node in parts for key in keys_in(node)}
    known = {
        (section.splitlines()[0], key)
        for section in hilsense("init", "--reference").stdout.split("\n## ")[1:]
        for key in re.findall(r"^\| `(.+?)`", section, re.MULTILINE)
    }
    assert ("`imu`", "gyro.misalignment.zy") in known
    assert known - used == set()


def test_the_sample_rate_files_still_load_and_mean_the_same(tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "samples")
    (folder / "car.dbc").write_text(DBC)
    build_spring(folder, 3).rename(folder / "spring.fmu")
    write_bag(folder / "bag", {"/odom": "Odometry"}, range(3))
    for owner in ("rig", "client"):
        hilsense("keygen", folder / owner)
    checks = [hilsense("check", folder / name) for name in RATE_FILES]
    assert [check.stderr for check in checks] == [""] * len(RATE_FILES)
    for setting in (
        "platforms.car.trajectory.circle.speed: 5 m/s",
        "world.atmosphere.sea_level_temperature: 293.15 K",
        "sensors.car/imu.latency: 0.0002 s",
        "sensors.car/imu.accel.noise_density: 0.002 m/s^2/sqrt(Hz)",
    ):
        assert setting in checks[0].stdout


def test_a_rate_file_of_a_later_version_is_refused(rig):
    file = rig("version: 2\nsensors: {imu: {type: imu, rate: 1}}")
    assert re.search(f"{file}:1.*version", hilsense("check", file, status=2).stderr)


def files_of(schema):
    return descriptor_pb2.FileDescriptorSet.FromString(schema).file


def sample_schema():
    return files_of((SAMPLES / "schema.pb").read_bytes())


def promises(files):
    """All that generated code, stored bytes or JSON can depend on, one fact to a line."""

    def within(scope, messages, enums):
        for enum in enums:
            yield from (f"{scope}.{enum.name}.{one.name} = {one.number}" for one in enum.value)
        for message in messages:
            name = f"{scope}.{message.name}"
            yield name
            for field in message.field:
                shape = [
                    Field.Label.Name(field.label),
                    Field.Type.Name(field.type),
                    field.type_name,
                ]
                if field.HasField("oneof_index"):
                    shape.append("in " + message.oneof_decl[field.oneof_index].name)
                if field.options.HasField("packed") and not field.options.packed:
                    shape.append("unpacked")
                yield f"{name}.{field.name} = {field.number}: {field.json_name} {' '.join(shape)}"
            yield from within(name, message.nested_type, message.enum_type)

    return {
        f"{file.name}: {fact}"
        for file in files
        for fact in within(file.package, file.message_type, file.enum_type)
    }


def broken_by(files):
    return sorted(promises(sample_schema()) - promises(files))


def test_the_schema_keeps_every_promise_of_the_sample():
    assert broken_by(files_of(hilsense("schema", text=False).stdout)) == []


@pytest.mark.parametrize(
    ("name", "change", "broken"),
    [
        ("Imu", lambda it: setattr(it.field[2], "number", 30), "Imu.accel = 3"),
        ("Imu", lambda it: setattr(it.field[2], "name", "force"), "Imu.accel = 3"),
        ("Imu", lambda it: setattr(it.field[2], "type", Field.TYPE_DOUBLE), "Imu.accel = 3"),
        ("Imu", lambda it: setattr(it.field[2], "label", Field.LABEL_OPTIONAL), "Imu.accel = 3"),
        ("Imu", lambda it: setattr(it.field[2].options, "packed", False), "Imu.accel = 3"),
        ("Imu", lambda it: it.field.pop(3), "Imu.gyro = 4"),
        ("Imu", lambda it: setattr(it, "name", "Inertial"), "v1.Imu"),
        ("End", lambda it: setattr(it.enum_type[0].value[1], "number", 9), "COMPLETED = 1"),
        ("Request", lambda it: it.field[1].ClearField("oneof_index"), "Request.status = 2"),
        ("Imu", lambda it: it.field.add(name="jerk", number=30, type=Field.TYPE_FLOAT), None),
    ],
)
def test_the_schema_check_fails_on_an_incompatible_change_alone(name, change, broken):
    files = sample_schema()
    change(next(it for file in files for it in file.message_type if it.name == name))
    assert broken in broken_by(files)[0] if broken else broken_by(files) == []


def frames_of_today(spawn, subscribe):
    """The second frame of each topic, and the description and the end."""
    options = ["--duration=0.2s", "--speed=max", "--backend=cpu", "--wait-for=1"]
    run = spawn("run", SAMPLES / "wire.yaml", *options, "--publish", ANY_PORT, "--print-endpoint")
    subscriber, frames = subscribe(run.endpoint, ""), {}
    while END not in frames:
        topic, frames[topic] = subscriber.receive()
    return frames


def assert_holds(new, old, where):
    """Fields may be added, and numbers rounded another way."""
    if isinstance(old, dict):
        for key in old.keys() - {"runId", "dueNs", "sentNs"}:
            assert_holds(new.get(key), old[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for pair in zip(new, old, strict=True):
            assert_holds(*pair, where)
    else:
        assert new == (pytest.approx(old, rel=1e-5, abs=1e-9) if type(old) is float else old), where


def test_a_subscriber_of_version_1_reads_the_same_from_todays_frames(spawn, subscribe):
    classes = message_factory.GetMessages(sample_schema())
    stored = json.loads((SAMPLES / "frames.json").read_text())
    samples = {topic: bytes.fromhex(text) for topic, text in stored.items()}
    today = frames_of_today(spawn, subscribe)

    def read(name, body):
        message = classes[name].FromString(body)
        fields = json_format.MessageToDict(message)
        if "data" in fields:  # both the image and the cloud begin with a float
            fields["data"] = [len(message.data), float(np.frombuffer(message.data, "<f4", 1)[0])]
        return fields

    old, new = (read("hilsense.v1.Describe", frames[DESCRIBE]) for frames in (samples, today))
    assert old["formatVersion"] == new["formatVersion"] == 1
    assert len(old["topics"]) == 11
    for was, now in zip(old["topics"], new["topics"], strict=True):
        del was["endpoint"], was["messageBytes"]
        topic, name = was["topic"], was["messageType"]
        assert_holds(now, was, topic)
        assert_holds(read(name, today[topic]), read(name, samples[topic]), topic)
    old, new = (read("hilsense.v1.End", frames[END]) for frames in (samples, today))
    del old["endpoint"], old["header"]
    assert_holds(new, old, END)

    # After 0.1 s at 10 m/s, the wall is 19 m away.
    assert read("hilsense.v1.Range", samples["range/"])["range"] == pytest.approx([19])
    assert read("hilsense.v1.Image", samples["camera/"])["data"] == pytest.approx([16, 19])
