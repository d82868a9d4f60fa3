"""Puts a run's frames on the stage."""

import collections
import time
from typing import Any

import numpy as np
import rerun as rr

from ..discovery import Description
from ..frame import Frame
from ..layouts import Array
from .faults import FaultLog
from .stage import (
    CLOUDS,
    IMAGE,
    MOST_MEMBERS,
    TIMELINE,
    Stage,
    entity,
    is_motion,
    line_through,
    placed,
)

MOST_INSTANCES = 16
MOST_PATH_POINTS = 2000


class Trail:
    """A platform's recent poses, and its whole path, which thins out as it grows."""

    def __init__(self) -> None:
        self.poses: collections.deque[tuple[int, Array, Array]] = collections.deque(maxlen=2000)
        self.points: list[Array] = []
        self.shown_ns = -(10**18)
        self._spacing = 0.02

    def add(self, time_ns: int, positions: Array, orientations: Array) -> None:
        self.poses.append((time_ns, positions, orientations))
        if not self.points or np.linalg.norm(positions[0] - self.points[-1]) > self._spacing:
            self.points.append(positions[0])
        if len(self.points) > MOST_PATH_POINTS:
            self.points, self._spacing = self.points[::2], 2 * self._spacing

    def pose_at(self, time_ns: int, member: int) -> Any:
        earlier = (pose for pose in reversed(self.poses) if pose[0] <= time_ns)
        _, positions, orientations = next(earlier, self.poses[0])
        member = min(member, len(positions) - 1)
        return placed(positions[member], orientations[member])


def points_of(frame: Frame) -> Array:
    points: Array
    if frame.info.message_type == "hilsense.v1.Radar":
        level = frame.range * np.cos(frame.elevation)
        across = [level * np.cos(frame.azimuth), level * np.sin(frame.azimuth)]
        points = np.column_stack([*across, frame.range * np.sin(frame.elevation)])
    else:
        points = frame.xyz.reshape(-1, 3)
    finite: Array = points[np.isfinite(points[:, 0])]
    return finite


class FrameLog:
    def __init__(self, stage: Stage, description: Description) -> None:
        self._stage = stage
        self._stream = stage.stream
        self._faults = FaultLog(getattr(description, "faults", []), self._note_fault)
        self._trails: dict[str, Trail] = collections.defaultdict(Trail)
        self._instances: dict[str, int] = collections.Counter()
        for info in description.topics.values():
            self._instances[getattr(info, "sensor", "") or info.topic] += info.count
        self._rows: dict[str, list[tuple[Array, Array]]] = collections.defaultdict(list)
        self._named: set[str] = set()
        self._flushed_s = time.monotonic()

    def add(self, frame: Frame) -> None:
        self._faults.add(frame)
        self._set_time(frame.header.time_ns)
        if is_motion(frame.info):
            self._add_motion(frame)
        elif frame.info.message_type in CLOUDS:
            self._add_cloud(frame)
        elif frame.info.message_type == IMAGE:
            is_depth = frame.encoding == "32FC1"
            pixels = np.nan_to_num(frame.image, posinf=0, neginf=0) if is_depth else frame.image
            if frame.encoding == "yuv422_yuy2":
                pixels = pixels[..., 0]
            image = rr.DepthImage(pixels, meter=1) if is_depth else rr.Image(pixels)
            self._stream.log(entity("images", frame.name), image)
        else:
            self._add_samples(frame)

    def flush_every(self, interval_s: float) -> None:
        """Samples go in batches, since a call for each would not keep up with an IMU."""
        if time.monotonic() - self._flushed_s < interval_s:
            return
        for path, rows in self._rows.items():
            times_ns, values = (np.concatenate(column) for column in zip(*rows, strict=True))
            times = rr.TimeColumn(TIMELINE, duration=times_ns.astype("timedelta64[ns]"))
            self._stream.send_columns(path, [times], rr.Scalars.columns(scalars=values))
        self._rows.clear()
        self._flushed_s = time.monotonic()

    def close(self) -> None:
        self.flush_every(0)

    def _set_time(self, time_ns: int) -> None:
        self._stream.set_time(TIMELINE, duration=np.timedelta64(time_ns, "ns"))

    def _note_fault(self, time_ns: int, text: str, has_begun: bool) -> None:
        self._set_time(time_ns)
        self._stream.log("faults", rr.TextLog(text, level="WARN" if has_begun else "INFO"))

    def _add_motion(self, frame: Frame) -> None:
        platform, time_ns = frame.info.platform, frame.header.time_ns
        positions, orientations = frame.position[0].copy(), frame.orientation[0].copy()
        self._stage.look_at(positions[0])
        trail = self._trails[platform]
        trail.add(time_ns, positions, orientations)
        for member in range(min(len(positions), MOST_MEMBERS)):
            pose = placed(positions[member], orientations[member])
            self._stream.log(entity("world", "platforms", platform, member), pose)
        if time_ns - trail.shown_ns >= 2 * 10**8:
            trail.shown_ns = time_ns
            line = line_through([*trail.points, positions[0]])
            self._stream.log(entity("world", "paths", platform), line)

    def _add_cloud(self, frame: Frame) -> None:
        """It stays where its sweep began, and so shows the distortion that motion gives it."""
        info, path = frame.info, self._stage.cloud_entity(frame.info)
        if info.platform in self._stage.members:
            if info.platform not in self._trails:
                return
            instances = self._instances[getattr(info, "sensor", "") or info.topic]
            member = info.first_instance * self._stage.members[info.platform] // instances
            self._stream.log(
                path, self._trails[info.platform].pose_at(frame.header.time_ns, member)
            )
        cloud = rr.Points3D(points_of(frame), colors=(255, 255, 0), radii=rr.Radius.ui_points(1.5))
        mount = placed(list(info.mount.position), list(info.mount.orientation))
        self._stream.log(f"{path}/points", mount, cloud)

    def _add_samples(self, frame: Frame) -> None:
        for name, array in frame.arrays.items():
            if array.ndim == 3 and array.shape[2] > len("xyzw"):  # one for each satellite
                continue
            path = entity("plots", frame.name, name)
            shown = array[:, :MOST_INSTANCES]
            values = shown.reshape(len(shown), -1).astype(float)
            self._rows[path].append((frame.times_ns, values))
            if path not in self._named:
                self._named.add(path)
                instances = frame.info.instance_names or range(shown.shape[1])
                axes = "xyzw"[: shown.shape[2]] if shown.ndim == 3 else [""]
                labels = [f"{one} {axis}".strip() for one in instances for axis in axes]
                names = list(axes) if shown.shape[1] == 1 and shown.ndim == 3 else labels
                self._stream.log(path, rr.SeriesLines(names=names[: values.shape[1]]), static=True)
