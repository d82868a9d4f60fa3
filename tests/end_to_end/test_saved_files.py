"""Files as people and Windows save them give the clean file's result, or name the slip."""

import json

import pytest
from harness import hilsense

CLEAN = """\
platforms:
  Größe–A:
    trajectory:
      file: data/flight.csv
sensors:
  imu:
    type: imu
    rate: 1 kHz
    platform: Größe–A
    mount:
      position: [-0.5, 0, 0]
"""


def resolved(folder, content, status=0):
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data/flight.csv").write_text("time,x,y,z\n0,0,0,0\n1,1,0,0\n2,2,0,0\n3,3,0,0\n")
    (folder / "rig.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = hilsense("check", folder / "rig.yaml", status=status)
    return result.stdout if status == 0 else result.stderr


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("cp1252"),
        CLEAN.encode() + "# 5 µs, from another editor\n".encode("cp1252"),
        CLEAN.replace("\n", "\r\n") + "\x1a",
        CLEAN.replace("    ", "\t"),
        CLEAN.replace("  ", "    ").replace("        ", "\t"),
        CLEAN.replace("    rate", "\t\trate"),
        f"```yaml\n{CLEAN}```\n",
        CLEAN.replace("-0.5", "\u20130.5").replace("1 kHz", "1\u2009kHz\u200b"),
        CLEAN.replace("data/flight.csv", r"Data\Flight.CSV"),
        CLEAN + "faults:\n#  - {sensor: imu, kind: dropout}\n",
    ],
    ids=[
        "Windows-1252",
        "two encodings",
        "end-of-file mark",
        "tabs of four",
        "tabs of eight",
        "one line with tabs",
        "pasted with its fence",
        "typography",
        "Windows path",
        "emptied list",
    ],
)
def test_it_reads_as_the_clean_file(tmp_path, saved):
    clean = resolved(tmp_path, CLEAN)
    assert "position: [-0.5, 0, 0] m" in clean and "platform: Größe–A" in clean
    assert resolved(tmp_path, saved) == clean


def warnings_of(folder, content):
    (folder / "rig.yaml").write_bytes(content)
    return hilsense("check", folder / "rig.yaml").stderr


def test_a_file_that_is_not_unicode_is_shown_as_it_is_read(tmp_path):
    rig = "sensors:\n  гиро: {type: imu, rate: 5}\n"
    [warning] = warnings_of(tmp_path, rig.encode("cp1251")).splitlines()
    assert "rig.yaml:2: this file is not Unicode" in warning and "'ãèðî: {type" in warning
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        assert warnings_of(tmp_path, rig.encode(encoding)) == ""


def test_a_table_that_is_not_unicode_is_named_once(tmp_path):
    (tmp_path / "v.csv").write_bytes("t,Öl\n0,1\n1,2\n".encode("cp1252"))
    sensor = "{type: analog, rate: 5, signal: [{recording: {file: v.csv}}]}"
    [warning] = warnings_of(
        tmp_path, f"sensors: {{a: {sensor}, b: {sensor}}}".encode()
    ).splitlines()
    assert "v.csv:1: this file is not Unicode" in warning


@pytest.mark.parametrize(
    ("written", "read"), [("imu\u20131", "imu-1"), ("an\u00a0imu", "an imu"), ("i\u200bmu", "imu")]
)
def test_an_altered_name_is_warned_of(tmp_path, written, read):
    rig = f"sensors:\n  {written}: {{type: imu, rate: 5\u00a0Hz}}\n  b: {{type: imu, rate: 5}}\n"
    [warning] = warnings_of(tmp_path, rig.encode()).splitlines()
    assert "rig.yaml:2" in warning and f"is read as '{read}'" in warning


def test_a_long_json_file_on_one_line(tmp_path):
    sensors = {f"{i:0200}": {"type": "imu", "rate": 5} for i in range(3000)}
    assert resolved(tmp_path, json.dumps({"sensors": sensors})).count(".rate: 5 Hz") == 3000


def test_two_files_that_differ_in_case_alone_are_not_guessed_between(tmp_path):
    resolved(tmp_path, CLEAN)
    (tmp_path / "data/FLIGHT.csv").touch()
    assert "Flight.csv: cannot read it" in resolved(tmp_path, CLEAN.replace("fli", "Fli"), 2)


@pytest.mark.parametrize(
    ("clean", "slip", "cause"),
    [
        ("rate: 1", "rate:1", "a key's ':' needs a space after it, in 'rate:1 kHz'"),
        ("[-0.5, 0, 0]", "[0, 0, 0]\n    clock: {offset:1ms}", "with a space after the colon"),
        ("[-0.5, 0, 0]", "[0, 0, 0]\n    clock: {offset: 1,5 ms}", "use a decimal point"),
        ("data/flight.csv", r'"C:\Users\flight.csv"', "use '/' or single quotes"),
        ("data/flight.csv", r'"data\flight.csv"', "use '/' or single quotes"),
        (CLEAN, "{seed: 1},", "a comma outside brackets"),
        (CLEAN, "PK\x03\x04\x14\0", "save it as CSV or plain text"),
        ("type: imu", "type: imo", "did you mean 'imu'"),
    ],
)
def test_a_slip_is_named_once(tmp_path, clean, slip, cause):
    faults = "" if clean == CLEAN else "faults: [{sensor: imu, kind: dropout}]"
    [message] = resolved(tmp_path, CLEAN.replace(clean, slip) + faults, 2).splitlines()
    assert cause in message
