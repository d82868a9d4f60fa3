"""A ROS 2 node for the tests: rclpy's own, or one of Eclipse's Cyclone DDS package whose types are
built from the definitions that rosbags has of Jazzy. Both stay on loopback."""

import collections
import functools
import importlib
import os
import time

import numpy as np
import pytest
from harness import PATIENCE_S
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

JAZZY = get_typestore(Stores.ROS2_JAZZY)
DOMAIN = int(os.environ.get("HILSENSE_TEST_DOMAIN", 30 + os.getpid() % 60))
DEPTH = 2000


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def rotation_of(quaternion):
    return Rotation.from_quat([*xyz(quaternion), quaternion.w])


def seconds_of(stamp):
    return stamp.sec - 1_767_225_600 + stamp.nanosec / 1e9


class Node:
    def __init__(self):
        self.got = collections.defaultdict(list)

    def spin_until(self, condition, each_turn=lambda: None):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline
            each_turn()
            self.spin(0.02)


@functools.cache
def cyclone_type(name):
    from cyclonedds.idl import make_idl_struct, types

    def annotation(kind, detail):
        if kind == Nodetype.NAME:
            return cyclone_type(detail)
        if kind == Nodetype.BASE:
            base = detail[0].replace("char", "uint8")
            return {"string": str, "bool": bool}.get(base) or getattr(types, base)
        element = annotation(*detail[0])
        return (
            types.array[element, detail[1]] if kind == Nodetype.ARRAY else types.sequence[element]
        )

    fields = {field: annotation(*kind) for field, kind in JAZZY.fielddefs[name][1]}
    package, _, short = name.split("/")
    return make_idl_struct(short, f"{package}::msg::dds_::{short}_", fields)


def blank(name):
    def value(kind, detail):
        if kind == Nodetype.NAME:
            return blank(detail)
        return ("" if detail[0] == "string" else 0) if kind == Nodetype.BASE else []

    return cyclone_type(name)(*(value(*kind) for _, kind in JAZZY.fielddefs[name][1]))


@functools.cache
def cyclone_domain(interface, peer):
    from cyclonedds.domain import Domain

    return Domain(
        DOMAIN,
        f"""<CycloneDDS><Domain><General><AllowMulticast>false</AllowMulticast>
        <Interfaces><NetworkInterface name="{interface}"/></Interfaces></General>
        <Discovery><ParticipantIndex>auto</ParticipantIndex><SPDPInterval>200ms</SPDPInterval>
        <Peers><Peer address="{peer}"/></Peers></Discovery></Domain></CycloneDDS>""",
    )


class CycloneNode(Node):
    def __init__(self, interface="lo", peer="127.0.0.1"):
        from cyclonedds.domain import DomainParticipant

        super().__init__()
        cyclone_domain(interface, peer)
        self.participant = DomainParticipant(DOMAIN)
        self.readers = {}

    def close(self):
        self.participant.__del__()

    def _endpoint(self, make, topic, kind, is_reliable, is_latched=False):
        from cyclonedds.qos import Policy, Qos
        from cyclonedds.topic import Topic

        reliability = Policy.Reliability
        qos = Qos(
            reliability.Reliable(10**9) if is_reliable else reliability.BestEffort,
            Policy.Durability.TransientLocal if is_latched else Policy.Durability.Volatile,
            Policy.History.KeepLast(DEPTH),
        )
        name = f"rt{topic}" if topic.startswith("/") else topic
        return make(self.participant, Topic(self.participant, name, cyclone_type(kind)), qos)

    def subscribe(self, topic, kind, is_reliable=True, is_latched=False):
        from cyclonedds.sub import DataReader

        self.readers[topic] = self._endpoint(DataReader, topic, kind, is_reliable, is_latched)
        return True

    def advertise(self, topic, kind, is_reliable=True):
        """Gives a message to fill, and what sends it."""
        from cyclonedds.pub import DataWriter

        writer = self._endpoint(DataWriter, topic, kind, is_reliable)
        message = blank(kind)
        return message, lambda: writer.write(message)

    def spin(self, seconds):
        time.sleep(seconds)
        for topic, reader in self.readers.items():
            self.got[topic] += [one for one in reader.take(DEPTH) if one.sample_info.valid_data]


class RclpyNode(Node):
    def __init__(self):
        super().__init__()
        self.rclpy = pytest.importorskip("rclpy")
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        self.rclpy.init(domain_id=DOMAIN)
        self.node = self.rclpy.create_node("test")

    def close(self):
        self.node.destroy_node()
        self.rclpy.shutdown()

    def _qos(self, is_reliable, is_latched=False):
        qos = importlib.import_module("rclpy.qos")
        durability = qos.DurabilityPolicy
        return qos.QoSProfile(
            depth=DEPTH,
            reliability=qos.ReliabilityPolicy["RELIABLE" if is_reliable else "BEST_EFFORT"],
            durability=durability.TRANSIENT_LOCAL if is_latched else durability.VOLATILE,
        )

    def _type(self, kind):
        package, _, short = kind.split("/")
        return getattr(importlib.import_module(f"{package}.msg"), short)

    def subscribe(self, topic, kind, is_reliable=True, is_latched=False):
        """False if this installation lacks the type's package."""
        if importlib.util.find_spec(kind.split("/")[0]) is None:
            return False
        qos = self._qos(is_reliable, is_latched)
        self.node.create_subscription(self._type(kind), topic, self.got[topic].append, qos)
        return True

    def advertise(self, topic, kind, is_reliable=True):
        publisher = self.node.create_publisher(self._type(kind), topic, self._qos(is_reliable))
        message = self._type(kind)()
        return message, lambda: publisher.publish(message)

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.rclpy.spin_once(self.node, timeout_sec=0.005)
