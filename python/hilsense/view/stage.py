"""The window's layout, and all in it that no frame brings: the scene, the mounts and the paths."""

import shutil
import sysconfig
import uuid
from collections.abc import Iterable
from typing import Any

import numpy as np
import rerun as rr
import rerun.blueprint as rrb

from ..schema import Message
from .preview import warn

MOST_MEMBERS = 100
MOST_PLOTS = 8
TIMELINE = "simulated"
CLOUDS = ("hilsense.v1.PointCloud", "hilsense.v1.Radar")
IMAGE = "hilsense.v1.Image"


def entity(*parts: object) -> str:
    """A user's name is one part, whatever it holds."""
    return str(rr.new_entity_path([str(part) for part in parts]))


def name_of(info: Message) -> str:
    return str(info.topic.removesuffix("/"))


def is_motion(info: Message) -> bool:
    return bool(info.topic.startswith("truth/"))


def placed(position: Any, orientation: Any) -> Any:
    return rr.Transform3D(translation=position, quaternion=rr.Quaternion(xyzw=orientation))


def line_through(points: Any) -> Any:
    return rr.LineStrips3D([points], colors=(255, 0, 255), radii=rr.Radius.ui_points(2))


def mesh_of(mesh: Message) -> Any:
    corners = np.frombuffer(mesh.corners, "<f4").reshape(-1, 3, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    return rr.Mesh3D(
        vertex_positions=corners.reshape(-1, 3),
        vertex_normals=normals.repeat(3, axis=0),
        vertex_colors=np.frombuffer(mesh.colours, np.uint8).reshape(-1, 3).repeat(3, axis=0),
    )


class Stage:
    def __init__(self, topics: Iterable[Message], preview: Message | None, to: str | None) -> None:
        """`to` is a file, or the URL of a viewer that is open already."""
        self.topics = list(topics)
        self.stream = rr.RecordingStream("hilsense", recording_id=uuid.uuid4())
        self.members: dict[str, int] = {}
        """Of each platform whose place in the world is known."""
        for info in filter(is_motion, self.topics):
            self.members[info.platform] = info.count
        platforms = preview.platforms if preview else []
        self.members |= {platform.name: len(platform.poses) for platform in platforms}
        if to and "://" in to:
            self.stream.connect_grpc(to)
        elif to:
            self.stream.save(to)
        else:
            # Rerun's program is beside ours, which need not be on the path.
            scripts = sysconfig.get_path("scripts")
            self.stream.spawn(executable_path=shutil.which("rerun", path=scripts))
        self._is_still = bool(preview and preview.HasField("run"))
        self._focus = list(platforms[0].poses[0].position) if platforms else None
        self.stream.send_blueprint(self._layout())
        self._keep("world", rr.ViewCoordinates.RIGHT_HAND_Z_UP)
        for platform in platforms:
            self._show_platform(platform)
        for mesh in preview.meshes if preview else []:
            for holder in self._holders(mesh.platform):
                self._keep(f"{holder}/shape", mesh_of(mesh))
        for info in self.topics:
            self._show_mount(info)
            if info.message_type in CLOUDS and not self.is_placed(info):
                warn(f"{name_of(info)} is shown apart, since its platform has no truth_rate")

    def close(self) -> None:
        self.stream.flush()
        self.stream.disconnect()

    def look_at(self, position: Any) -> None:
        """Only the first call counts, so that the eye is then the user's to move."""
        if self._focus is None:
            self._focus = list(position)
            self.stream.send_blueprint(self._layout())

    def is_placed(self, info: Message) -> bool:
        return not info.platform or info.platform in self.members

    def cloud_entity(self, info: Message) -> str:
        return entity("world" if self.is_placed(info) else "unplaced", "clouds", name_of(info))

    def _keep(self, path: str, *content: Any) -> None:
        self.stream.log(path, *content, static=True)

    def _holders(self, platform: str) -> list[str]:
        if not platform:
            return ["/world/scene"]
        members = range(min(self.members.get(platform, 0), MOST_MEMBERS))
        return [entity("world", "platforms", platform, member) for member in members]

    def _show_platform(self, platform: Message) -> None:
        for holder, pose in zip(self._holders(platform.name), platform.poses, strict=False):
            self._keep(holder, placed(list(pose.position), list(pose.orientation)))
        if platform.path:
            line = line_through(np.reshape(platform.path, (-1, 3)))
            self._keep(entity("world", "paths", platform.name), line)

    def _show_mount(self, info: Message) -> None:
        if not info.HasField("mount") or is_motion(info):
            return
        for holder in self._holders(info.platform)[:1]:
            pose = placed(list(info.mount.position), list(info.mount.orientation))
            self._keep(holder + entity("sensors", name_of(info)), pose, rr.TransformAxes3D(0.2))

    def _eye(self) -> Any:
        """Near a platform, since a view of the whole scene often shows only its roof."""
        if self._focus is None:
            return None
        position = np.add(self._focus, [-5, -3, 6])
        return rrb.EyeControls3D(position=position, look_target=self._focus, eye_up=[0, 0, 1])

    def _layout(self) -> Any:
        spaces = [rrb.Spatial3DView(origin="world", name="World", eye_controls=self._eye())]
        if self._is_still:
            return rrb.Blueprint(*spaces, collapse_panels=True)
        images, plots = [], []
        for info in self.topics:
            name = name_of(info)
            if info.message_type == IMAGE:
                images.append(rrb.Spatial2DView(origin=entity("images", name), name=name))
            elif info.message_type in CLOUDS and not self.is_placed(info):
                spaces.append(rrb.Spatial3DView(origin=self.cloud_entity(info), name=name))
            elif info.message_type not in CLOUDS and not is_motion(info):
                plots += [
                    rrb.TimeSeriesView(
                        origin=entity("plots", name, array.name), name=f"{name}.{array.name}"
                    )
                    for array in info.arrays
                ]
        side = [rrb.Grid(*images[:MOST_PLOTS])] if images else []
        side += [rrb.Grid(*plots[:MOST_PLOTS])] if plots else []
        side.append(rrb.TextLogView(origin="faults", name="Faults"))
        columns = rrb.Horizontal(
            rrb.Tabs(*spaces),
            rrb.Vertical(*side, row_shares=[3] * (len(side) - 1) + [1]),
            column_shares=[3, 2],
        )
        return rrb.Blueprint(
            columns, rrb.TimePanel(timeline=TIMELINE, state="collapsed"), collapse_panels=True
        )
