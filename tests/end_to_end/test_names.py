"""Names stay text wherever they are shown, and lead nowhere."""

import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import zmq
from harness import hilsense, json_lines, message_class
from mcap.reader import make_reader

NAME = "<script>\"a\",'b'&amp;]]>{0}%s\\ $(x) Größe 温度"
QUOTED = json.dumps(NAME, ensure_ascii=False)
RIG = f"""
platforms: {{{QUOTED}: {{trajectory: still, truth_rate: 100}}}}
sensors: {{{QUOTED}: {{type: imu, rate: 100, platform: {QUOTED}}}}}
faults: [{{sensor: {QUOTED}, kind: stuck, name: {QUOTED}}}]
"""
IMU = "sensors: {car/imu: {type: imu, rate: 100}}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), set()
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.add(data)


def test_in_timing_reports(rig, tmp_path):
    reports = [f"--{kind}={tmp_path / kind}" for kind in ("json", "junit", "html")]
    hilsense("timing", rig(RIG), "--duration=100ms", "--max-p99=1ns", *reports, status=1)
    names = {NAME, f"truth/{NAME}"}
    assert set(json.loads((tmp_path / "json").read_text())["topics"]) == names
    cases = ElementTree.parse(tmp_path / "junit").iter("testcase")
    assert {case.get("name") for case in cases} == names
    page = Page(tmp_path / "html")
    assert "script" not in page.tags and names <= page.texts


def test_in_allan_reports(tmp_path):
    title = "<script>&\x1b2J\u009b2J"
    (tmp_path / "log.csv").write_text(f"{title}\n" + "".join(f"{i % 7}\n" for i in range(1000)))
    html = tmp_path / "allan.html"
    result = hilsense("allan", tmp_path / "log.csv", "--rate=10", "--html", html)
    assert "<script>&?2J?2J" in result.stdout
    assert "script" not in Page(html).tags and "<script>&?2J?2J" in Page(html).texts


def test_in_frames_and_recordings(simulator, spawn, tmp_path):
    endpoint = simulator(RIG, "--duration=100ms", "--wait-for=2").endpoint
    echo = spawn("echo", NAME, "--connect", endpoint)
    hilsense("record", tmp_path / "run.mcap", "--connect", endpoint)
    frame = json_lines(echo.finish()[0])[0]
    assert frame["topic"] == f"{NAME}/" and frame["header"]["faults"] == [NAME]
    with open(tmp_path / "run.mcap", "rb") as file:
        topics = {channel.topic for channel in make_reader(file).get_summary().channels.values()}
    assert {f"{NAME}/", f"truth/{NAME}/"} <= topics


def test_in_exported_files(rig, tmp_path):
    hilsense("export", rig(RIG), "--duration=100ms", "--out", tmp_path / "out")
    files = {str(path.relative_to(tmp_path / "out")) for path in tmp_path.glob("out/**/*.*")}
    assert files == {f"{NAME}.csv", f"truth/{NAME}.csv", f"truth/{NAME}.tum"}


@pytest.mark.parametrize(
    "name", ["../a", "/a", r"a\e[2J", r"a\x9b2J", r"a\u202e", r"a\uffff", r"\_"]
)
@pytest.mark.parametrize("holder", ["sensors", "platforms"])
def test_a_name_that_is_not_plain_text_is_refused(rig, holder, name):
    entry = {"sensors": "{type: imu, rate: 1}", "platforms": "{}"}[holder]
    file = rig(f'{holder}: {{"{name}": {entry}}}\n' + (IMU if holder == "platforms" else ""))
    [message] = hilsense("check", file, status=2).stderr.splitlines()
    assert "a name may not" in message and message.isprintable()


def test_a_file_name_cannot_steer_the_terminal():
    assert "?[2J.yaml: cannot read it" in hilsense("check", "\x1b[2J.yaml", status=2).stderr


@pytest.mark.parametrize(("link", "target"), [("car", ""), ("car/imu.csv", "new.csv")])
def test_export_follows_no_link_out_of_its_folder(rig, tmp_path, link, target):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    elsewhere.mkdir()
    (out / link).parent.mkdir(parents=True)
    (out / link).symlink_to(elsewhere / target)
    result = hilsense("export", rig(IMU), "--duration=1s", "--force", "--out", out, status=2)
    assert f"{out / link} is a link" in result.stderr and not list(elsewhere.iterdir())


def test_malformed_text_in_a_request_gets_our_message_alone(rig, spawn, socket_folder):
    control = f"ipc://{socket_folder}/control"
    run = spawn("run", rig(IMU), "--print-endpoint", "--control", control)
    assert run.endpoint
    request = message_class("Request")
    with zmq.Context() as context, context.socket(zmq.REQ) as socket:
        socket.rcvtimeo, socket.linger = 60_000, 0
        socket.connect(control)

        def error_for(body):
            socket.send(body)
            return message_class("Reply").FromString(socket.recv()).error

        malformed = request(clear="abc").SerializeToString().replace(b"abc", b"a\xffc")
        assert error_for(malformed) == "that is not a hilsense.v1.Request"
        # A long name is shortened between characters, or the reply itself would be malformed.
        assert "é...'" in error_for(request(clear="a" + "é" * 200).SerializeToString())
    run.terminate()
    assert "libprotobuf" not in run.finish(status=None)[1]
