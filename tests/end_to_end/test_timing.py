"""The timing test's counts, verdicts and reports. None depends on this machine's speed."""

import json
import re
import signal
import time
from xml.etree import ElementTree

import pytest
import zmq
from harness import DESCRIBE, END, hilsense, message_class

pytestmark = pytest.mark.alone

IMU = "sensors: {imu: {type: imu, rate: 1 kHz}}"
ROOMY = ("--max-p99=10s", "--floor=0", "--json=-")


def test_timing_writes_every_report(rig, tmp_path):
    name = 'a<b>&"c"'
    file = rig(
        f"sensors: {{car/imu: {{type: imu, rate: 400}}, '{name}': {{type: analog, rate: 5.5}}}}"
    )
    reports = {kind: tmp_path / f"report.{kind}" for kind in ("json", "junit", "html")}
    options = [f"--{kind}={path}" for kind, path in reports.items()]
    result = hilsense(
        "timing", file, "--duration=2s", "--speed=2", "--max-p99=10s", "--floor=0.1s", *options
    )
    assert "PASSED" in result.stdout and "bare socket" in result.stdout

    report = json.loads(reports["json"].read_text())
    assert report["passed"]
    assert report["floor"]["arrival_ns"]["min"] > 0
    for topic, frames in [(report["topics"]["car/imu"], 800), (report["topics"][name], 11)]:
        assert (topic["expected"], topic["received"], topic["lost"]) == (frames, frames, 0)
        assert isinstance(topic["rate_error_ppm"], float) and topic["worst_gap_ns"] > 0
        for kind in ("release_ns", "arrival_ns"):
            figures = [topic[kind][key] for key in ("min", "p50", "p99", "p999", "max")]
            assert figures == sorted(figures) and figures[0] >= 0
        assert topic["arrival_ns"]["min"] > topic["release_ns"]["min"]

    suite = ElementTree.parse(reports["junit"]).find("testsuite")
    assert [case.get("name") for case in suite.iter("testcase")] == ["car/imu", name]
    assert suite.get("failures") == "0"
    page = reports["html"].read_text()
    assert page.count("<svg") == 5
    assert not any(text in page for text in (name, "<script", "src=", "href="))


@pytest.mark.parametrize(
    "limit", ["--max-p99=1ns", "--max-gap=1us", "--max-lateness=1ns", "--max-rate-error=0"]
)
def test_a_missed_limit_fails(rig, tmp_path, limit):
    result = hilsense(
        "timing", rig(IMU), "--duration=0.2s", "--floor=0", limit, "--junit=-", status=1
    )
    assert "over the limit" in ElementTree.fromstring(result.stdout).find(".//failure").get(
        "message"
    )


@pytest.mark.parametrize(
    ("overrun", "cause"), [("late", "arrival p99"), ("drop", "withheld by the publisher")]
)
def test_a_stalled_publisher_fails(simulator, spawn, subscribe, overrun, cause):
    run = simulator(IMU, "--duration=2s", "--wait-for=2", f"--set=sensors.imu.overrun={overrun}")
    timing = spawn("timing", "--connect", run.endpoint, "--floor=0", "--json=-")
    subscriber = subscribe(run.endpoint, "imu/")
    while subscriber.next_of("imu/", "Imu").header.sequence < 100:
        pass  # a gap needs a frame before it, and the first may not have reached the test yet
    run.send_signal(signal.SIGSTOP)
    time.sleep(0.3)
    run.send_signal(signal.SIGCONT)
    report = json.loads(timing.finish(status=1)[0])
    topic = report["topics"]["imu"]
    assert not report["passed"] and cause in topic["failures"][0]
    assert topic["worst_gap_ns"] > 0.2e9
    assert (topic["off_schedule"], topic["lost_in_transport"]) == (0, 0)
    assert topic["expected"] == topic["received"] + topic["lost"] > 1800


def test_every_report_gives_the_limits_in_force(rig, tmp_path):
    reports = {kind: tmp_path / f"report.{kind}" for kind in ("json", "junit", "html")}
    options = [f"--{kind}={path}" for kind, path in reports.items()]
    limits = ("--max-lateness=17s", "--max-rate-error=5%", "--max-lost=3")
    text = hilsense(
        "timing", rig(IMU), "--duration=0.1s", "--floor=0", *limits, *options, status=None
    ).stdout
    assert json.loads(reports["json"].read_text())["topics"]["imu"]["limits"] == {
        "max_p99_ns": 5 * 10**6,
        "max_lateness_ns": 17 * 10**9,
        "max_rate_error_ppm": pytest.approx(50_000),
        "max_gap_ns": None,
        "max_lost": 3,
    }
    case = ElementTree.parse(reports["junit"]).find(".//testcase/system-out").text
    for shown in (text, case, re.sub("<.*?>", " ", reports["html"].read_text())):
        assert "imu 3 5 ms 17 s 50000 ppm -" in " ".join(shown.split())


@pytest.mark.parametrize("value", ["-1", "fast", "3 ms", "nan"])
def test_a_bad_rate_limit_is_refused(rig, value):
    told = hilsense("timing", rig(IMU), f"--max-rate-error={value}", status=2).stderr
    assert "--max-rate-error" in told


@pytest.mark.parametrize("attaches", [False, True])
def test_frames_that_are_delayed_past_the_end_are_not_lost(rig, simulator, attaches):
    text = IMU + "\nfaults: [{sensor: imu, kind: delay, delay: 0.3 s, from: 0.1 s, until: 0.15 s}]"
    source = ("--connect", simulator(text, "--wait-for=1").endpoint) if attaches else (rig(text),)
    topic = json.loads(hilsense("timing", *source, "--duration=0.2s", *ROOMY).stdout)["topics"][
        "imu"
    ]
    assert (topic["expected"], topic["received"]) == (200, 200)


def test_timing_attaches_in_mid_run(simulator, subscribe):
    run = simulator(IMU)
    subscribe(run.endpoint, "imu/").next_of("imu/", "Imu")
    topic = json.loads(
        hilsense("timing", "--connect", run.endpoint, "--duration=0.5s", *ROOMY).stdout
    )["topics"]["imu"]
    assert (topic["expected"], topic["received"]) == (500, 500)
    assert run.poll() is None


def test_an_interrupted_test_still_gives_its_verdict(rig, spawn, subscribe, socket_folder):
    endpoint = f"ipc://{socket_folder}/s"
    timing = spawn("timing", rig(IMU), "--publish", endpoint, *ROOMY)
    subscribe(endpoint, "imu/").next_of("imu/", "Imu")
    timing.terminate()
    report = json.loads(timing.finish(status=None)[0])
    topic = report["topics"]["imu"]
    assert report["tail_known"] and topic["received"] > 0 and topic["lost_in_transport"] == 0
    assert list(socket_folder.iterdir()) == []


def test_a_killed_publisher_leaves_the_tail_unknown(simulator, spawn, subscribe):
    run = simulator(IMU, "--wait-for=2")
    timing = spawn("timing", "--connect", run.endpoint, "--timeout=2s", *ROOMY)
    subscriber = subscribe(run.endpoint, "imu/")
    while subscriber.next_of("imu/", "Imu").header.sequence < 300:
        pass
    run.kill()
    report = json.loads(timing.finish(status=1)[0])
    assert not report["tail_known"] and "the tail is unknown" in report["failures"][0]


def test_another_host_gives_jitter_but_no_arrival(spawn):
    """A stand-in publisher, whose clock has another name and is years ahead."""
    with zmq.Context() as context, context.socket(zmq.XPUB) as publisher:
        publisher.rcvtimeo = 60_000
        endpoint = f"tcp://127.0.0.1:{publisher.bind_to_random_port('tcp://127.0.0.1')}"
        timing = spawn("timing", "--connect", endpoint, "--json=-")

        def send(topic, message, **fields):
            publisher.send_multipart(
                [topic.encode(), message_class(message)(**fields).SerializeToString()]
            )

        header = {"run_id": 1}
        info = {
            "topic": "imu/",
            "rate_numerator": 100,
            "rate_denominator": 1,
            "block": 1,
            "endpoint": endpoint,
        }
        publisher.recv()
        send(
            DESCRIBE,
            "Describe",
            header=header,
            clock_id="elsewhere",
            speed=1,
            endpoint=endpoint,
            topics=[info],
            endpoints=[{"endpoint": endpoint, "queue_messages": 100}],
        )
        while publisher.recv() != b"\1imu/":
            pass
        for k in range(10):
            due_ns = 10**17 + k * 10**7
            send(
                "imu/",
                "Imu",
                header=header
                | {"sequence": k, "sample_index": k, "due_ns": due_ns, "sent_ns": due_ns},
            )
        send(
            END,
            "End",
            header=header,
            endpoint=endpoint,
            reason="COMPLETED",
            topics=[{"produced": 10, "sent": 10}],
        )
        report, table = timing.finish()
    topic = json.loads(report)["topics"]["imu"]
    assert topic["received"] == 10 and topic["jitter_ns"]["max"] > 0
    assert topic["arrival_ns"]["p99"] is None
    assert "jitter can be measured, but one-way lateness cannot" in table
