"""`bridge ros2`, under Cyclone DDS's Python package, and under rclpy where that is installed."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ANY_PORT, HILSENSE, PATIENCE_S, ROOT, hilsense
from ros import DOMAIN, JAZZY, CycloneNode, RclpyNode, rotation_of, seconds_of, xyz

pytestmark = pytest.mark.alone

EXAMPLE = ROOT / "examples/robot"
HERE = Path(__file__).parent
IMU = "sensor_msgs/msg/Imu"
BRIDGE = f"bridges: {{ros: {{protocol: ros2, domain: {DOMAIN}, wait_for_peer: true, %s}}}}\n"


@pytest.fixture(params=[CycloneNode, RclpyNode], ids=["cyclone", "rclpy"])
def node(request):
    made = request.param()
    yield made
    made.close()


@pytest.fixture
def cyclone():
    made = CycloneNode()
    yield made
    made.close()


def finish(node, run):
    node.spin_until(lambda: run.poll() is not None)
    node.spin(0.2)
    return run.finish()[1]


def chain_to(root, frame, links):
    """The rotation and position of `frame` in `root`."""
    turn, place = (
        rotation_of(links[frame].transform.rotation),
        xyz(links[frame].transform.translation),
    )
    if (parent := links[frame].header.frame_id) == root:
        return turn, place
    above, origin = chain_to(root, parent, links)
    return above * turn, origin + above.apply(place)


def test_the_example_robot_is_driven_into_the_east_wall(node, simulator, backend):
    rig = hilsense("import", EXAMPLE / "warehouse.world", EXAMPLE / "robot.urdf").stdout
    for topic, kind in {
        "/scan": "sensor_msgs/msg/LaserScan",
        "/odom": "nav_msgs/msg/Odometry",
        "/truth/bot": "nav_msgs/msg/Odometry",
        "/joint_states": "sensor_msgs/msg/JointState",
        "/clock": "rosgraph_msgs/msg/Clock",
    }.items():
        node.subscribe(topic, kind)
    node.subscribe("/imu/data", IMU, is_reliable=False)
    has_tf = node.subscribe("/tf", "tf2_msgs/msg/TFMessage")
    command, send = node.advertise("/cmd_vel", "geometry_msgs/msg/Twist")
    command.linear.x = 5.0
    settings = ["wait_for_peer=true", f"domain={DOMAIN}"]
    options = [f"--set=bridges.ros.{setting}" for setting in settings]
    run = simulator(rig, f"--backend={backend}", "--set=platforms.bot.position=[3,0,0]", *options)
    got = node.got

    def has_stopped():
        truth = got["/truth/bot"]
        return len(truth) > 30 and truth[-30].pose.pose.position.x > 5.79

    node.spin_until(has_stopped, send)
    node.subscribe("/tf_static", "tf2_msgs/msg/TFMessage", is_latched=True)
    node.subscribe("/camera/image_raw", "sensor_msgs/msg/Image")
    node.spin_until(lambda: got["/camera/image_raw"] and (got["/tf_static"] or not has_tf))
    run.send_signal(signal.SIGINT)
    log = finish(node, run)
    assert "warning" not in log and "never reached" not in log

    truth, odometry = got["/truth/bot"], got["/odom"]
    assert max(one.twist.twist.linear.x for one in truth) == pytest.approx(2)
    assert xyz(truth[-1].pose.pose.position) == pytest.approx([6 - 0.2, 0, 0], abs=1e-3)
    assert (odometry[-1].header.frame_id, odometry[-1].child_frame_id) == ("odom", "base_footprint")
    assert odometry[-1].pose.pose.position.x == pytest.approx(2.8, abs=0.02)
    times = [seconds_of(one.header.stamp) for one in odometry]
    assert times == pytest.approx(np.arange(len(times)) / 50)
    joints = got["/joint_states"][-1]
    assert list(joints.name) == ["left_wheel_joint", "right_wheel_joint"]
    assert list(joints.position) == pytest.approx([28, 28], abs=0.2)
    clock = [seconds_of(one.clock) for one in got["/clock"]]
    assert clock == sorted(set(clock)) and clock[-1] >= times[-1]
    forces = [one.linear_acceleration.x for one in got["/imu/data"]]
    assert np.isclose(forces, 2, atol=1e-3).sum() > 100  # it takes a second to reach its speed
    assert got["/imu/data"][0].angular_velocity_covariance[8] == pytest.approx(0.002**2)
    image = got["/camera/image_raw"][-1]
    assert (image.header.frame_id, image.encoding) == ("camera_optical", "rgb8")

    scan = got["/scan"][0]
    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    ahead = np.abs(angles) < 0.5
    assert scan.header.frame_id == "laser" and scan.time_increment == pytest.approx(0.1 / 720)
    assert (np.cos(angles) * scan.ranges)[ahead] == pytest.approx(6 - 3.1, abs=0.035)
    if has_tf:
        links = [link for name in ("/tf", "/tf_static") for m in got[name] for link in m.transforms]
        parents = {(link.child_frame_id, link.header.frame_id) for link in links}
        assert len(parents) == len(dict(parents))
        latest = {link.child_frame_id: link for link in links}
        assert chain_to("odom", "laser", latest)[1] == pytest.approx([2.9, 0, 0.24], abs=0.15)
        assert chain_to("world", "base_footprint_truth", latest)[1][0] == pytest.approx(
            5.8, abs=1e-3
        )


def test_topics_of_any_numeric_type_write_variables(node, simulator):
    rig = "variables: {heat: {}, cells: {count: 3}, gear: {}}\nplatforms: {bot: {}}\n"
    rig += "plants: {base: {type: drive, platform: bot}}\n"
    rig += BRIDGE % "receive: {/heater: heat, pack/cells: cells, gear: gear}"
    heat, send_heat = node.advertise("/heater", "std_msgs/msg/Float32", is_reliable=False)
    cells, send_cells = node.advertise("/pack/cells", "std_msgs/msg/Float64MultiArray")
    gear, send_gear = node.advertise("/gear", "std_msgs/msg/Int32")
    command, send_command = node.advertise("/cmd_vel", "geometry_msgs/msg/TwistStamped")
    heat.data, cells.data, gear.data = 2.5, [1.0, 2.0, 3.0], -4
    command.header.frame_id, command.twist.linear.x, command.twist.angular.z = "odd", 0.3, -0.7
    wanted = {"heat": 2.5, "gear": -4, "cells": [1, 2, 3], "base/command": [0.3, -0.7]}
    for name, value in wanted.items():
        kind = "Float64MultiArray" if isinstance(value, list) else "Float64"
        node.subscribe(f"/variables/{name}", f"std_msgs/msg/{kind}")
    run = simulator(rig)

    def is_written():
        latest = {name: node.got[f"/variables/{name}"][-1:] for name in wanted}
        return all(last and np.allclose(last[0].data, wanted[n]) for n, last in latest.items())

    node.spin_until(is_written, lambda: [send_heat(), send_cells(), send_gear(), send_command()])
    for cells.data in ([9.0, 9.0], [9.0, float("nan"), 9.0]):
        send_cells()
    node.spin(0.5)
    assert is_written()
    run.send_signal(signal.SIGINT)
    log = finish(node, run)
    assert "1 message(s) of /pack/cells were left out: they do not hold 3 number(s)" in log
    assert "1 message(s) of /pack/cells were left out: they hold NaN" in log


def test_a_run_without_a_clock_waits_for_its_reader(node, simulator):
    node.subscribe("/imu", IMU)
    run = simulator(
        "sensors: {imu: {type: imu, rate: 100}}\n" + BRIDGE % "", "--speed=max", "--duration=15s"
    )
    finish(node, run)
    times = [seconds_of(one.header.stamp) for one in node.got["/imu"]]
    assert times == pytest.approx(np.arange(1500) / 100)


def test_the_node_is_in_the_graph_with_its_types_hashes(cyclone, simulator):
    from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication
    from cyclonedds.qos import Policy

    graph = "rmw_dds_common/msg/ParticipantEntitiesInfo"
    cyclone.subscribe("ros_discovery_info", graph, is_latched=True)
    offers = BuiltinDataReader(cyclone.participant, BuiltinTopicDcpsPublication)
    simulator("sensors: {gnss: {type: gnss, rate: 1}}\n" + BRIDGE % "")
    cyclone.spin_until(lambda: cyclone.got["ros_discovery_info"] and len(offers.read(99)) >= 5)
    (entry,) = cyclone.got["ros_discovery_info"][-1].node_entities_info_seq
    assert (entry.node_namespace, entry.node_name) == ("/", "hilsense")
    by_gid = {offer.key.bytes: offer for offer in offers.read(99)}
    own = {by_gid[bytes(gid.data)].topic_name for gid in entry.writer_gid_seq}
    assert own == {"rt/gnss", "rt/gnss/velocity", "rt/clock", "rt/tf_static"}
    for offer in (offer for offer in by_gid.values() if offer.topic_name in own):
        name = offer.type_name.replace("::dds_", "").replace("::", "/")[:-1]
        assert offer.qos[Policy.Userdata].data == f"typehash={JAZZY.hash_rihs01(name)};".encode()


STALLS = f"""import os, signal, ros
node = ros.CycloneNode()
node.subscribe("/imu", "{IMU}")
node.spin_until(lambda: node.got["/imu"])
print(flush=True)
os.kill(os.getpid(), signal.SIGSTOP)"""


@pytest.fixture
def stalled_run(cyclone, simulator, monkeypatch):
    """A run with two readers, the one that has stopped, and how much the other had by then."""
    monkeypatch.setenv("HILSENSE_TEST_DOMAIN", str(DOMAIN))
    cyclone.subscribe("/imu", IMU)
    run = simulator("sensors: {imu: {type: imu, rate: 100}}\n" + BRIDGE % "")
    command = [sys.executable, "-c", STALLS]
    with subprocess.Popen(command, cwd=HERE, stdout=subprocess.PIPE) as other:
        try:
            other.stdout.readline()
            cyclone.spin(0)
            yield run, other, len(cyclone.got["/imu"])
        finally:
            other.kill()


def test_a_stalled_reader_holds_up_nobody_and_its_loss_is_counted(cyclone, stalled_run):
    run, _, stalled = stalled_run
    cyclone.spin_until(lambda: len(cyclone.got["/imu"]) > stalled + 250)  # past its history
    run.send_signal(signal.SIGINT)
    log = finish(cyclone, run)
    times = [seconds_of(one.header.stamp) for one in cyclone.got["/imu"]]
    assert times == pytest.approx(np.arange(len(times)) / 100)
    (line,) = (line for line in log.splitlines() if "of /imu never reached" in line)
    assert int(line.split()[1]) == pytest.approx(len(times) - stalled, abs=40)


def test_a_fast_topic_is_acknowledged_as_it_goes(node, simulator):
    node.subscribe("/imu", IMU)
    rig = "sensors: {imu: {type: imu, rate: 500}}\n" + BRIDGE % ""
    log = finish(node, simulator(rig, "--duration=3s"))  # longer than its history
    assert len(node.got["/imu"]) == 1500 and "reader" not in log


def test_what_a_reader_misses_as_it_leaves_is_no_loss(cyclone, stalled_run):
    run, other, gone = stalled_run
    other.kill()  # its lease then runs out
    cyclone.spin_until(lambda: len(cyclone.got["/imu"]) > gone + 1000)
    run.send_signal(signal.SIGINT)
    log = finish(cyclone, run)
    assert "of /imu were still due to a reader that left" in log and "never reached" not in log


def test_a_test_fails_if_no_command_comes(rig):
    text = "platforms: {bot: {}}\nplants: {base: {type: drive, platform: bot}}\n"
    text += f"bridges: {{ros: {{protocol: ros2, domain: {DOMAIN}, wait_for_peer: false}}}}"
    result = hilsense("test", rig(text), "--duration=0.2s", "--publish", ANY_PORT, status=1)
    assert "the bridge ros: no message came on /cmd_vel" in result.stdout


def test_a_drive_can_leave_its_transform_to_a_filter(cyclone, simulator):
    rig = "platforms: {bot: {truth_rate: 100}}\n"
    rig += "plants: {base: {type: drive, platform: bot, ros: {publish_tf: false}}}\n"
    cyclone.subscribe("/odom", "nav_msgs/msg/Odometry")
    cyclone.subscribe("/tf", "tf2_msgs/msg/TFMessage")
    finish(cyclone, simulator(rig + BRIDGE % "", "--duration=0.3s"))
    assert cyclone.got["/odom"]
    assert {one.transforms[0].header.frame_id for one in cyclone.got["/tf"]} == {"world"}


# Two hosts on one cable, in namespaces of their own. The second knows where the first is.
TWO_HOSTS = """
set -e
ip link set lo up
unshare -n sleep 60 & other=$!
trap 'kill $other' EXIT
while [ "$(readlink /proc/$other/ns/net)" = "$(readlink /proc/self/ns/net)" ]; do sleep 0.01; done
ip link add near type veth peer name far netns $other
ip address add 10.9.0.1/24 dev near && ip link set near up
nsenter -t $other -n sh -c 'ip address add 10.9.0.2/24 dev far && ip link set far up'
"$0" run "$1" --duration=3s & run=$!
nsenter -t $other -n "$2" -c "$3"
nsenter -t $other -n awk '/^Udp: [0-9]/ {print $2 + $3}' /proc/self/net/snmp
wait $run
"""
OUTSIDER = f"""import ros
node = ros.CycloneNode("far", "10.9.0.1")
node.subscribe("/imu", "{IMU}")
node.spin(1.5)
print(len(node.got["/imu"]))"""


@pytest.mark.parametrize("interface", ["", "interface: near"], ids=["loopback", "named"])
def test_another_host_is_answered_only_on_a_named_interface(rig, interface, monkeypatch):
    cable = ["unshare", "-rn", "ip", "link", "add", "type", "veth"]
    if subprocess.run(cable, capture_output=True).returncode != 0:
        pytest.skip("network namespaces cannot be made here")
    monkeypatch.setenv("HILSENSE_TEST_DOMAIN", str(DOMAIN))
    bridge = (BRIDGE % interface).replace("wait_for_peer: true,", "")
    file = rig("sensors: {imu: {type: imu, rate: 100}}\n" + bridge)
    words = ["unshare", "-rn", "bash", "-c", TWO_HOSTS, HILSENSE, file, sys.executable, OUTSIDER]
    output = subprocess.check_output(words, cwd=HERE, timeout=PATIENCE_S, text=True)
    messages, datagrams = map(int, output.split())
    assert (messages > 0) == (datagrams > 0) == bool(interface)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BRIDGE % "interface: nowhere", "interface: this host has none called 'nowhere'"),
        (BRIDGE % "to: 'udp://127.0.0.1:9'", "does not apply to ros2"),
        (BRIDGE % "receive: {a b: v}", "'a b' is no ROS name"),
        (BRIDGE % "receive: {a: w}", "did you mean 'v'"),
        (BRIDGE % "receive: {a: script}", "is scripted"),
        ("sensors: {s: {type: imu, rate: 1, ros: {topic: 3d}}}", "'3d' is no ROS name"),
        ("sensors: {s: {type: imu, rate: 1, ros: {topic: tf_static}}}\n" + BRIDGE % "", "both"),
        ("sensors: {s: {type: imu, rate: 1, count: 1e6}}\n" + BRIDGE % "", "2000 ROS topics"),
    ],
)
def test_check_refuses_what_ros_cannot_have(rig, text, cause):
    file = rig("variables: {v: {}, script: {points: [[0, 0]]}}\n" + text)
    assert cause in hilsense("check", file, status=2).stderr


def test_commands_need_a_control_endpoint(simulator):
    run = simulator(
        "platforms: {b: {}}\nplants: {d: {type: drive, platform: b}}", "--publish", ANY_PORT
    )
    result = hilsense("bridge", "ros2", f"--domain={DOMAIN}", "--connect", run.endpoint, status=2)
    assert "/cmd_vel writes a variable, so the run needs a control endpoint" in result.stderr
