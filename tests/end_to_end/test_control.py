"""The control endpoint, as a stock REQ socket and `hilsense control` see it."""

import json
import random
import stat

import pytest
import zmq
from harness import ANY_PORT, DESCRIBE, END, PATIENCE_S, hilsense, message_class, parse_all

MS = 1_000_000
CONTROL = f"control: '{ANY_PORT}'\n"
IMU = CONTROL + "sensors: {imu: {type: imu, rate: 250}}\n"
AT_REST = {
    "platform": "p",
    "position": [0, 0, 0],
    "orientation": [0, 0, 0, 1],
    "velocity": [0, 0, 0],
    "angular_velocity": [0, 0, 0],
}


def live(settings="live"):
    return (
        f"{CONTROL}platforms: {{p: {{trajectory: {settings}}}}}\n"
        "sensors: {imu: {type: imu, rate: 250, platform: p}}"
    )


class Run:
    """A simulator with one subscriber to `imu/`, and a REQ socket to steer it."""

    def __init__(self, process, subscribe):
        self.process = process
        description = subscribe(process.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe")
        self.control = description.control_endpoint
        self.subscriber = subscribe(process.endpoint, END, "imu/")
        self.socket = self.connect(zmq.REQ)

    def connect(self, kind):
        socket = self.subscriber.socket.context.socket(kind)
        socket.rcvtimeo = PATIENCE_S * 1000
        socket.connect(self.control)
        return socket

    def send(self, *parts):
        self.socket.send_multipart(parts)
        return message_class("Reply").FromString(self.socket.recv())

    def ask(self, **action):
        return self.send(message_class("Request")(**action).SerializeToString())

    def do(self, **action):
        reply = self.ask(**action)
        assert not reply.error
        return reply

    def step(self, duration_ns=4 * MS, *states):
        return self.do(step={"duration_ns": duration_ns, "states": states})

    def frame(self):
        return self.subscriber.next_of("imu/", "Imu")

    def stop(self):
        self.do(stop={})
        bodies, end = self.subscriber.until_end()
        self.process.finish()
        return parse_all("Imu", bodies.get("imu/", [])), end.topics[0]


@pytest.fixture
def start(simulator, subscribe):
    return lambda text, *options: Run(simulator(text, "--wait-for=1", *options), subscribe)


def test_250_steps_of_4_ms_are_one_second_and_250_samples(start):
    run = start(IMU, "--lockstep")
    for step in range(250):
        reply = run.step()
        assert (reply.time_ns, reply.frames_sent) == ((step + 1) * 4 * MS, step + 1)
        assert run.frame().header.time_ns == step * 4 * MS
    frames, counts = run.stop()
    assert (frames, counts.sent) == ([], 250)


def test_lockstep_goes_on_through_a_dropout_and_ends_with_its_duration(start):
    run = start(
        IMU + "faults: [{sensor: imu, kind: dropout, from: 0.2}]", "--lockstep", "--duration=1s"
    )
    replies = [run.step() for _ in range(250)]
    assert replies[-1].time_ns == 1000 * MS
    assert [reply.phase == reply.ENDED for reply in replies[-2:]] == [False, True]
    bodies, end = run.subscriber.until_end()
    counts = end.topics[0]
    assert (len(bodies["imu/"]), counts.dropped_injected, counts.produced) == (50, 200, 250)
    assert end.reason == end.COMPLETED


def test_lockstep_loses_nothing_to_a_slow_subscriber(start):
    run = start(
        CONTROL + "queue: 1 MB\nsensors: {imu: {type: imu, rate: 1000, count: 1000}}", "--lockstep"
    )
    run.socket.send(message_class("Request")(step={"duration_ns": 3000 * MS}).SerializeToString())
    assert not run.socket.poll(500)
    assert [run.frame().header.sequence for _ in range(3000)] == list(range(3000))
    assert message_class("Reply").FromString(run.socket.recv()).frames_sent == 3000


def test_a_step_carries_the_state_that_its_frames_reflect(start):
    run = start(live(), "--lockstep")
    for step in range(20):
        run.step(
            8 * MS, AT_REST | {"angular_velocity": [0, 0, step], "angular_acceleration": [0, 0, 0]}
        )
        for age_ns in (0, 4 * MS):
            frame = run.frame()
            assert (frame.gyro[2], frame.header.state_age_ns) == (step, age_ns)
    assert run.do(status={}).live[0].accepted == 20


@pytest.mark.parametrize(("policy", "sent"), [("hold", 27), ("drop", 6)])
def test_stale_state_is_counted_and_follows_its_policy(start, policy, sent):
    run = start(live(f"{{live: {{max_age: 21 ms, on_stale: {policy}}}}}"), "--lockstep")
    run.step(8 * MS)
    run.step(100 * MS, AT_REST)
    frames, counts = run.stop()
    assert (counts.sent, counts.stale, counts.dropped_stale) == (sent, 21, 27 - sent)
    fresh = [frame.header.sample_index for frame in frames if not frame.header.is_stale]
    assert fresh == [2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(("policy", "sent"), [("hold", 27), ("drop", 6)])
def test_a_stale_body_in_the_scene_makes_a_ray_sensor_stale(start, policy, sent):
    rig = f"""{CONTROL}
platforms: {{p: {{trajectory: {{live: {{max_age: 21 ms, on_stale: {policy}}}}}}}}}
world: {{scene: [{{box: [1, 1, 1], platform: p}}]}}
sensors: {{imu: {{type: range, rate: 250}}}}
"""
    run = start(rig, "--lockstep")
    run.step(8 * MS)
    run.step(100 * MS, AT_REST)
    run.do(stop={})
    counts = run.subscriber.until_end()[1].topics[0]
    assert (counts.sent, counts.stale, counts.dropped_stale) == (sent, 21, 27 - sent)


def test_a_block_is_stale_if_any_of_its_samples_is(start):
    run = start(live("{live: {max_age: 21 ms}}"), "--lockstep", "--set=sensors.imu.block=10")
    for duration_ms in (20, 20, 32, 8):
        run.step(duration_ms * MS, AT_REST)
    headers = [frame.header for frame in run.stop()[0]]
    assert [(one.state_age_ns, one.is_stale) for one in headers] == [
        (16 * MS, False),
        (4 * MS, True),
    ]


def test_stale_state_can_end_the_run(start):
    run = start(live("{live: {on_stale: abort}}"), "--lockstep")
    assert run.ask(step={"duration_ns": 200 * MS, "states": [AT_REST]}).error == "the run has ended"
    assert "the state of p was 104 ms old" in run.process.finish(status=1)[1]


def test_states_stream_in_real_time_and_only_refusals_are_answered(start):
    run = start(live("{live: {max_age: 1000}}"))
    dealer = run.connect(zmq.DEALER)
    for state in (AT_REST | {"angular_velocity": [0, 0, 3]}, AT_REST | {"time_ns": 2**60}):
        dealer.send(message_class("Request")(state=state).SerializeToString())
    assert "ahead of the run" in message_class("Reply").FromString(dealer.recv()).error
    while (frame := run.frame()).header.is_stale:
        assert frame.gyro[2] == 0
    assert frame.gyro[2] == 3
    status = run.do(status={}).live[0]
    assert (status.accepted, status.refused) == (1, 1)


def test_pause_step_speed_and_resume_lose_nothing(start):
    run = start(IMU)
    frames = [run.frame()]
    paused = run.do(pause={})
    paused_ns = paused.time_ns
    frames += [run.frame() for _ in range(-(-paused_ns // (4 * MS)) - 1)]
    assert paused.frames_sent == run.do(status={}).frames_sent == len(frames)
    assert not run.subscriber.socket.poll(200)
    assert run.step(40 * MS).frames_sent == len(frames) + 10
    run.do(speed=4)
    assert run.do(status={}).time_ns == paused_ns + 40 * MS
    run.do(resume={})
    frames += [run.frame() for _ in range(100)]
    assert [frame.header.sample_index for frame in frames] == list(range(len(frames)))
    assert frames[-1].header.due_ns - frames[-51].header.due_ns == 50 * MS


def test_the_command_injects_and_clears_a_fault(start):
    run = start(IMU, "--lockstep")

    def control(*words, status=0):
        result = hilsense("control", *words, "--connect", run.control, status=status)
        return json.loads(result.stdout) if status == 0 else result.stderr

    assert control("step", "8ms")["time_ns"] == 8 * MS
    control("inject", "sensor=imu", "kind=offset", "field=accel", "value=[1 g, 0, 0]", "name=bump")
    assert control("status")["faults"] == [
        {"name": "bump", "sensor": "imu", "kind": "offset", "field": "accel", "from_ns": 8 * MS}
    ]
    control("step", "8", "ms")
    control("clear", "bump")
    control("step", "4ms")
    assert "jamming is for type gnss" in control("inject", "{sensor: imu, kind: jamming}", status=2)
    assert "only by steps" in control("resume", status=2)
    frames, _ = run.stop()
    assert [round(frame.accel[0], 5) for frame in frames] == [0, 0, 9.80665, 9.80665, 0]
    assert [list(frame.header.faults) for frame in frames] == [[], [], ["bump"], ["bump"], []]


def test_a_malformed_request_gets_an_error_and_never_stops_the_run(start):
    run = start(live(), "--lockstep")
    generator = random.Random(1)
    for junk in [b"", b"status", bytes(2_000_000)] + [
        b"\xff" + generator.randbytes(n) for n in range(50)
    ]:
        assert run.send(junk).error
    assert run.send(b"a", b"b").error == "a request is one part"
    for action in (
        {"speed": float("nan")},
        {"step": {"duration_ns": -1}},
        {"step": {"duration_ns": 2**63 - 1}},
        {"inject": "[" * 10_000},
        {"clear": "nothing"},
        {"state": {"platform": "q"}},
        {"step": {"duration_ns": MS, "states": [AT_REST, {"platform": "p"}]}},
    ):
        assert run.ask(**action).error
    assert run.do(status={}).live[0].accepted == 0
    assert run.step().time_ns == 4 * MS


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (IMU, ["--control=tcp://0.0.0.0:*"], "other hosts could steer the run"),
        (IMU.removeprefix(CONTROL), ["--lockstep"], "needs a control endpoint"),
        (live().removeprefix(CONTROL), [], "the live platform 'p' needs a control endpoint"),
        (IMU + "security: {key: none.key, clients: []}", [], "none.key"),
    ],
)
def test_a_run_that_cannot_be_steered_safely_is_refused(rig, text, options, message):
    assert message in hilsense("run", rig(text), *options, status=2).stderr


def test_only_a_listed_key_gets_anything(tmp_path, simulator, subscribe):
    for name in ("server", "friend", "stranger"):
        hilsense("keygen", tmp_path / name)
    assert stat.S_IMODE((tmp_path / "server.key").stat().st_mode) == 0o600
    assert "exists" in hilsense("keygen", tmp_path / "server", status=2).stderr
    run = simulator(IMU + "security: {key: server.key, clients: [friend.pub], publish: true}")

    def key(name):
        return (tmp_path / name).read_text().split()[1].encode()

    def keys_of(name, server="server"):
        return {
            "curve_serverkey": key(f"{server}.pub"),
            "curve_publickey": key(f"{name}.pub"),
            "curve_secretkey": key(f"{name}.key"),
        }

    outsiders = [
        subscribe(run.endpoint, "", **keys)
        for keys in ({}, keys_of("stranger"), keys_of("friend", server="stranger"))
    ]
    friend = subscribe(run.endpoint, "", **keys_of("friend"))
    control = friend.next_of(DESCRIBE, "Describe").control_endpoint

    def stop_as(name, *options, status):
        keys = [f"--key={tmp_path / name}.key", f"--server-key={tmp_path}/server.pub"]
        return hilsense("control", "stop", "--connect", control, *keys, *options, status=status)

    assert "no simulator answered" in stop_as("stranger", "--timeout=0.5s", status=1).stderr
    hilsense("control", "stop", "--connect", control, "--timeout=0.5s", status=1)
    assert run.poll() is None
    assert friend.next_of("imu/", "Imu").accel[2] > 9
    assert not any(outsider.socket.poll(0) for outsider in outsiders)
    stop_as("friend", status=0)
    run.finish()
