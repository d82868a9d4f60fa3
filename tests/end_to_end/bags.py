"""ROS 2 bags as rosbags writes them, of a vehicle that heads north at 2 m/s."""

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
PACKAGES = {"Odometry": "nav_msgs", "NavSatFix": "sensor_msgs", "String": "std_msgs"}
METRES_PER_DEGREE = 111_177.8  # of latitude, at 47 degrees and 400 m on WGS84


def made(name, *fields):
    (kind,) = (kind for key, kind in STORE.types.items() if key.endswith(f"/msg/{name}"))
    return kind(*fields)


def message(kind, second, stamp):
    header = made("Header", made("Time", stamp, 0), "map")
    turn = made("Quaternion", 0.0, 0.0, np.sqrt(0.5), np.sqrt(0.5))
    pose = made("Pose", made("Point", 0.0, 2.0 * second, 1.0), turn)
    uncertain = made("PoseWithCovariance", pose, np.zeros(36))
    still = made("Vector3", 0.0, 0.0, 0.0)
    twist = made("TwistWithCovariance", made("Twist", still, still), np.zeros(36))
    has_fix = second != 3
    status = made("NavSatStatus", 0 if has_fix else -1, 1)
    place = (47 + 2 * second / METRES_PER_DEGREE if has_fix else 12.0, 8.0, 400.0)
    transform = made("Transform", made("Vector3", 0.0, 2.0 * second, 1.0), turn)
    fields = {
        "Pose": (pose.position, turn),
        "PoseStamped": (header, pose),
        "PoseWithCovarianceStamped": (header, uncertain),
        "PointStamped": (header, pose.position),
        "TransformStamped": (header, "base", transform),
        "Odometry": (header, "base_link", uncertain, twist),
        "NavSatFix": (header, status, *place, np.zeros(9), 0),
        "String": ("hello",),
    }
    return made(kind, *fields[kind])


def write_bag(folder, topics, seconds, lag=0.0, is_stamped=True):
    """Each message is recorded `lag` seconds later than the one before would suggest."""
    with Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic, kind in topics.items():
            name = f"{PACKAGES.get(kind, 'geometry_msgs')}/msg/{kind}"
            connection = writer.add_connection(topic, name, typestore=STORE)
            for second in seconds:
                body = message(kind, second, 100 + second if is_stamped else 0)
                time_ns = round(1e9 * (1_700_000_000 + second * (1 + lag)))
                writer.write(connection, time_ns, STORE.serialize_cdr(body, name))
