"""Random rigs keep the manual's promises however they are driven.

HILSENSE_SEEDS=100:400 tries those seeds in place of the first few.
"""

import contextlib
import json
import os
import random
import time
from collections import Counter
from typing import NamedTuple

import pytest
import random_rigs
from harness import ANY_PORT, PATIENCE_S
from harness import hilsense as command
from random_bridges import Listeners, draw_bridges

import hilsense

SEEDS = range(*map(int, os.environ.get("HILSENSE_SEEDS", "0:8").split(":")))
DURATION_MS = 1500
DURATION_NS = DURATION_MS * 10**6
RUN = ["--duration", f"{DURATION_MS}ms", "--backend", os.environ.get("HILSENSE_BACKEND", "auto")]


class Seen(NamedTuple):
    """All of a frame that may not depend on how its run was driven."""

    topic: str
    time_ns: int
    due_ns: int  # simulated
    content: bytes


class Rig:
    def __init__(self, seed, folder, spawn):
        self.draw = random.Random(seed)
        self.folder = folder
        self.spawn = spawn
        self.ranks = 1
        self.file = random_rigs.draw_rig(self.draw, folder, DURATION_MS)
        self.path = folder / "rig.yaml"
        self.path.write_text(json.dumps(self.file))
        self.bridges = draw_bridges(self.draw, self.file["sensors"], folder)
        self.bridged_path = folder / "bridged.yaml"
        self.bridged_path.write_text(json.dumps(self.file | {"bridges": self.bridges}))
        self.heard = []  # what the bridges sent, in each run without a clock
        print(self.bridged_path.read_text())

    @contextlib.contextmanager
    def subscribed(self, *arguments):
        shares = [[]]
        if arguments[0] == "run" and self.ranks > 1:
            meet = f"--meet=ipc://{self.folder}/meet"
            shares = [[meet, f"--shard={rank}/{self.ranks}"] for rank in range(self.ranks)]
        ranks = [self.spawn(*arguments, *share, "--print-endpoint") for share in shares]
        peers = Listeners(ranks[0], self.bridges if arguments[0] == "run" else {}, self.folder)
        options = {"transport": self.draw.choice(["auto", "socket"]), "timeout": PATIENCE_S}
        with hilsense.Subscriber(ranks[0].endpoint, **options) as subscriber:
            yield ranks[0], subscriber
        for rank in ranks:
            rank.finish()
        heard = peers.heard()
        if arguments[0] == "run" and subscriber.description.speed == 0:
            self.heard.append(heard)
            assert heard == self.heard[0]

    def sensor_of(self, topic):
        return self.file["sensors"].get(topic.split("/")[0], random_rigs.TRUTH)

    def check(self, subscriber, frames):
        """The promises of any run or replay. Gives its frames."""
        spans = {info.topic: info.span_ns for info in subscriber.description.topics.values()}
        sequences, latest_ns, seen = Counter(), Counter(), []
        for frame in frames:
            message, topic = frame.message, frame.name + "/"
            header, sensor = message.header, self.sensor_of(topic)
            assert header.sequence == sequences[topic]
            sequences[topic] += 1
            assert header.sent_ns >= header.due_ns
            assert header.time_ns == random_rigs.sample_time_ns(sensor, header.sample_index)
            due_ns = random_rigs.deadline_ns(sensor, header.sample_index, spans[topic])
            due_ns += header.delay_ns
            # A paced run that falls behind does not hold a delayed frame back for later samples.
            assert due_ns >= latest_ns[topic] or subscriber.description.speed > 0
            latest_ns[topic] = due_ns
            for field in ("run_id", "sequence", "due_ns", "sent_ns", "pace_changes"):
                header.ClearField(field)
            header.ClearField("injected_losses")  # a part of a recording counts from its start
            seen.append(Seen(topic, header.time_ns, due_ns, message.SerializeToString()))
        assert subscriber.end.reason == subscriber.end.COMPLETED
        for counts in subscriber.end.topics:
            assert counts.sent == sequences[counts.topic]
            assert counts.produced == counts.sent - counts.duplicated + counts.dropped_injected
        return sorted(seen)

    def check_nothing_is_missing(self, end):
        for counts in end.topics:
            frames = random_rigs.first_samples(self.sensor_of(counts.topic), DURATION_NS)
            assert counts.produced == len(list(frames))

    def run_plainly(self):
        options = ["--speed=max", "--wait-for=1"]
        with self.subscribed("run", self.bridged_path, *RUN, *options) as (_, frames):
            seen = self.check(frames, list(frames))
        self.check_nothing_is_missing(frames.end)
        return seen

    def steer(self, control, speed, expected):
        """Ends in a step or at full pace, so that the run comes to its end."""
        time_ns, is_paused = 0, speed == "lockstep"
        actions = {"lockstep": ["step"], "max": ["step", "pause", "resume", "status"]}
        for _ in range(self.draw.randint(5, 25)):
            action = self.draw.choice(actions.get(speed, [*actions["max"], "speed"]))
            time.sleep(self.draw.choice([0, 0, 0.01, 0.05]))
            if action == "step" and is_paused:
                length_ns = self.draw.choice([1, 10**6, self.draw.randrange(1, 2 * 10**8)])
                reply = control.step(length_ns / 1e9)
                assert reply.time_ns == time_ns + length_ns
            elif action == "speed":
                reply = control.set_speed(self.draw.choice([0.01, 0.5, 1, 3, 1000]))
            else:
                reply = getattr(control, action.replace("step", "pause"))()
            if reply.phase == reply.ENDED:
                return
            assert reply.time_ns >= time_ns
            time_ns, is_paused = reply.time_ns, reply.phase == reply.PAUSED
            if is_paused:
                assert reply.frames_sent == sum(frame.due_ns < time_ns for frame in expected)
        control.pause()
        control.step(DURATION_MS / 1000)

    def run_steered(self, expected):
        speed = self.draw.choice(["0.5", "1", "1", "4", "max", "lockstep"])
        pace = "--lockstep" if speed == "lockstep" else f"--speed={speed}"
        options = [pace, "--wait-for=3", f"--control=ipc://{self.folder}/control"]
        with self.subscribed("run", self.bridged_path, *RUN, *options) as (process, frames):
            recorder = self.spawn("record", self.folder / "run.mcap", "--connect", process.endpoint)
            with (
                hilsense.Control(process.endpoint, timeout=PATIENCE_S) as control,
                hilsense.Subscriber(process.endpoint),  # which lets the run start
            ):
                while (reply := control.status()).phase == reply.WAITING:
                    time.sleep(0.01)
                try:
                    self.steer(control, speed, expected)
                except hilsense.Error as error:
                    assert str(error) in ("the run has ended", "the run is over")
            seen = self.check(frames, list(frames))
            recorder.finish()
        self.check_nothing_is_missing(frames.end)
        return seen

    def replay(self, *options):
        arguments = [self.folder / "run.mcap", "--speed=max", "--wait-for=1", *options]
        arguments.append(f"--publish={ANY_PORT}")
        with self.subscribed("replay", *arguments) as (_, frames):
            return self.check(frames, list(frames))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_rig_keeps_its_promises(seed, socket_folder, spawn):
    rig = Rig(seed, socket_folder, spawn)
    expected = rig.run_plainly()
    assert rig.run_steered(expected) == expected
    if expected:
        assert rig.replay() == expected
        from_ms, until_ms = sorted(rig.draw.sample(range(DURATION_MS), 2))
        if part := [frame for frame in expected if from_ms <= frame.time_ns / 1e6 < until_ms]:
            assert rig.replay(f"--from={from_ms}ms", f"--until={until_ms}ms") == part

    report = socket_folder / "timing.json"
    command("timing", rig.path, *RUN, "--speed=4", "--floor=0", "--max-p99=60s", "--json", report)
    for name, topic in json.loads(report.read_text())["topics"].items():
        received = {frame.time_ns for frame in expected if frame.topic == name + "/"}
        assert (topic["lost"], topic["received"]) == (0, len(received))
        assert topic["expected"] == topic["received"] + topic["injected"]


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_so_do_two_ranks_that_share_it(seed, socket_folder, spawn):
    rig = Rig(seed, socket_folder, spawn)
    rig.run_plainly()  # for what the bridges of one process send
    rig.ranks = 2
    expected = rig.run_plainly()
    assert rig.run_steered(expected) == expected
    assert not expected or rig.replay() == expected
