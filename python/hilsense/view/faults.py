"""Tells when faults begin and end."""

import collections
from collections.abc import Callable, Iterable

from ..frame import Frame
from ..schema import Message


class FaultLog:
    """The description has the times of a rate file's faults. Those that are injected later show
    only in the frames, and a dropout only in the first frame after it."""

    def __init__(self, planned: Iterable[Message], note: Callable[[int, str, bool], None]) -> None:
        self._note = note
        self._planned = {fault.name for fault in planned}
        self._dropping = {fault.sensor for fault in planned if fault.kind == "dropout"}
        events = []
        for fault in planned:
            target = fault.sensor or fault.variable or fault.message
            events.append((fault.from_ns, f"{target}: {fault.name} begins", True))
            if fault.HasField("until_ns"):
                events.append((fault.until_ns, f"{target}: {fault.name} ends", False))
        self._events = collections.deque(sorted(events))
        self._active: dict[str, set[str]] = collections.defaultdict(set)
        self._losses: dict[str, int] = {}

    def add(self, frame: Frame) -> None:
        header, name = frame.header, frame.name
        while self._events and self._events[0][0] <= header.time_ns:
            self._note(*self._events.popleft())
        active = set(header.faults) - self._planned
        for fault in sorted(active ^ self._active[name]):
            verb = "begins" if fault in active else "ends"
            self._note(header.time_ns, f"{name}: {fault} {verb}", fault in active)
        self._active[name] = active
        removed = header.injected_losses - self._losses.get(name, header.injected_losses)
        if removed > 0 and name not in self._dropping:
            self._note(header.time_ns, f"{name}: {removed} frame(s) were removed", True)
        self._losses[name] = header.injected_losses
