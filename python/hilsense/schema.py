"""Message classes, built at run time because generated code is tied to one Protobuf version."""

import functools
from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# A type checker cannot know the fields of a class that does not exist yet.
Message: TypeAlias = Any


class Schema:
    def __init__(self, descriptor_set: bytes) -> None:
        self._pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file:
            self._pool.AddSerializedFile(file.SerializeToString())
        factory: Any = message_factory
        if hasattr(factory, "GetMessageClass"):
            self._make_class = factory.GetMessageClass
        else:  # before Protobuf 4.22
            self._make_class = factory.MessageFactory(self._pool).GetPrototype

    def message_class(self, name: str) -> Any:
        full_name = name if "." in name else f"hilsense.v1.{name}"
        return self._make_class(self._pool.FindMessageTypeByName(full_name))


@functools.lru_cache(maxsize=8)
def load_schema(descriptor_set: bytes) -> Schema:
    return Schema(descriptor_set)
