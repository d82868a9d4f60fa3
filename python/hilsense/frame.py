"""One message of a sensor, as NumPy arrays."""

import functools
from typing import Any

import numpy as np
from google.protobuf.descriptor import FieldDescriptor

from . import layouts, wire
from .device import Device, DeviceArray, DeviceArrays
from .errors import Error
from .layouts import Array
from .schema import Message, load_schema

_NUMBERS: dict[int, np.dtype[Any]] = {
    FieldDescriptor.TYPE_FLOAT: np.dtype("<f4"),
    FieldDescriptor.TYPE_DOUBLE: np.dtype("<f8"),
    FieldDescriptor.TYPE_SFIXED64: np.dtype("<i8"),
    FieldDescriptor.TYPE_BYTES: np.dtype("u1"),
}
# Their arrays have an entry for each detection or byte, and not for each sample and instance.
_FLAT_TYPES = ("hilsense.v1.Radar", "hilsense.v1.PointCloud", "hilsense.v1.Image")


class Format:
    """What all frames of a topic share."""

    def __init__(self, schema: bytes, info: Message) -> None:
        self._schema = schema
        self.name: str = info.topic.removesuffix("/")
        self.info = info
        self.message_class = load_schema(schema).message_class(info.message_type)
        self.header_class = load_schema(schema).message_class("Header")
        self.is_flat = self.info.message_type in _FLAT_TYPES
        self.fields = self.message_class.DESCRIPTOR.fields_by_name
        self.arrays = {
            array.name: (
                self.fields[array.name].number,
                _NUMBERS[self.fields[array.name].type],
                (array.axes,) if array.axes > 1 else (),
            )
            for array in self.info.arrays
        }
        self.array_numbers = {number for number, _, _ in self.arrays.values()}
        self._spans: tuple[int, dict[int, tuple[int, int]]] = -1, {}

    def spans(self, body: wire.Bytes, start: int) -> dict[int, tuple[int, int]]:
        """Where the fields lie, counted from `start`. Of one number it has the last, since the
        others are padding. Most frames are laid out like the one before."""
        size, spans = self._spans
        if self.is_flat or size != len(body) - start:
            spans = {n: (at, end) for n, _, at, end in wire.fields(memoryview(body)[start:])}
            self._spans = len(body) - start, spans
        return spans

    def __reduce__(self) -> tuple[Any, ...]:
        """The message classes were made at run time, so the schema travels in their place."""
        return _load_format, (self._schema, self.info.SerializeToString())


@functools.lru_cache(maxsize=256)
def _load_format(schema: bytes, info: bytes) -> Format:
    return Format(schema, load_schema(schema).message_class("TopicInfo").FromString(info))


class Frame:
    """The message's fields are attributes. Arrays are read-only views of the received bytes,
    shaped (block, count, axes), or (block, count) if they have one axis. For a subscriber with
    `device=True` they are DeviceArrays."""

    def __init__(
        self, form: Format, body: wire.Bytes, on_device: DeviceArrays | None = None
    ) -> None:
        self._format = form
        self._body = body
        self._on_device = on_device
        length, start = wire.varint(body, 1)
        self._start = start + length
        self.header: Message = form.header_class.FromString(bytes(body[start : self._start]))
        self.name: str = form.name
        """The topic without its last slash, as in `car/imu`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._format.arrays:
            return self._array(name)
        if name in self._format.fields:
            # An array that this sensor does not fill would look like an empty one.
            value = getattr(self._rest, name)
            if self._format.is_flat or isinstance(value, int | float):
                return value
        raise AttributeError(
            f"{self.name} has no {name!r}; its arrays are {', '.join(self._format.arrays)}"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, (self._format, self._whole())

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._format.arrays]

    def __repr__(self) -> str:
        return f"<Frame {self.header.sequence} of {self.name} at {self.header.time_ns} ns>"

    @property
    def info(self) -> Message:
        """The topic's `TopicInfo`: its type, rate, mount and units."""
        return self._format.info

    @property
    def message(self) -> Message:
        """A new copy of the whole Protobuf message."""
        return self._format.message_class.FromString(self._whole())

    @property
    def arrays(self) -> dict[str, Array]:
        return {name: self._array(name) for name in self._format.arrays}

    @property
    def times_ns(self) -> Array:
        """The true simulated time of each of the block's samples."""
        # In parts, because index x period would overflow 64 bits.
        samples, span_ns = self.info.rate_numerator, self.info.rate_denominator * 10**9
        whole_ns, fraction = divmod(span_ns, samples)
        carried = self.header.sample_index * span_ns % samples
        steps = np.arange(self.header.block, dtype=np.int64)
        times: Array = steps * whole_ns + (carried + steps * fraction) // samples
        return times + int(self.header.time_ns)

    @property
    def valid(self) -> Array:
        """Shaped (block, count), and False where a fault removed the sample."""
        shape = self.header.block, self.header.count
        mask = self.header.valid
        return np.frombuffer(mask, np.uint8).reshape(shape) != 0 if mask else np.ones(shape, bool)

    @property
    def points(self) -> Array:
        """A lidar's structured array, shaped (points,) if dense and otherwise (rings, columns)."""
        return layouts.points(self._as("PointCloud"), self._array("data"))

    @property
    def xyz(self) -> Array:
        """A lidar's points in metres, with a last axis of 3. NaN where there is no return."""
        if self._on_device is not None:
            raise Error("'xyz' is worked out on the host; on the GPU, use the fields of 'points'")
        return layouts.xyz(self._as("PointCloud"), self.points)

    @property
    def image(self) -> Array:
        """A camera's pixels, shaped (height, width), with a third axis for RGB and YUYV."""
        return layouts.pixels(self._as("Image"), self._array("data"))

    def _as(self, message_name: str) -> Message:
        if self._rest.DESCRIPTOR.name != message_name:
            raise AttributeError  # Python then asks __getattr__, which explains
        return self._rest

    def _whole(self) -> bytes:
        if self._on_device is not None:
            raise Error("a frame for the GPU has no whole message; subscribe without device=True")
        return bytes(self._body)

    @functools.cached_property
    def _rest(self) -> Message:
        """The stock parser would copy the arrays, and then box each number."""
        form, body = self._format, self._body
        rest = [body[at:end] for n, at, _, end in wire.fields(body) if n not in form.array_numbers]
        return form.message_class.FromString(b"".join(rest))

    def _array(self, name: str) -> Any:
        number, dtype, axes = self._format.arrays[name]
        on_device = self._on_device
        flat: Any
        if on_device is None or number not in on_device:
            start, end = self._format.spans(self._body, self._start).get(number, (0, 0))
            count = (end - start) // dtype.itemsize
            flat = np.frombuffer(self._body, dtype, count, self._start + start)
        if on_device is not None:
            if number not in on_device:
                copy = Device.first().copy_of(flat.ctypes.data, flat.nbytes)
                on_device[number] = copy, 0, flat.nbytes
            flat = DeviceArray.of_bytes(*on_device[number]).view(dtype)
        if self._format.is_flat:
            return flat
        return flat.reshape(self.header.block, self.header.count, *axes)
