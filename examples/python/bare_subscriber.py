"""Prints an IMU's frames with pyzmq and Protobuf alone: bare_subscriber.py [ENDPOINT] [TOPIC]"""

import subprocess
import sys
from typing import Any

import zmq
from google.protobuf import descriptor_pb2, message_factory

END = b"hilsense/end/"
endpoint = sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5555"
topic = sys.argv[2] if len(sys.argv) > 2 else "car/imu/"

schema = descriptor_pb2.FileDescriptorSet.FromString(
    subprocess.check_output(["hilsense", "schema"])
)
Imu: Any = message_factory.GetMessages(schema.file)["hilsense.v1.Imu"]

socket = zmq.Context().socket(zmq.SUB)
socket.connect(endpoint)
socket.subscribe(END)  # first, because the next subscription may start the run
socket.subscribe(topic)

while (parts := socket.recv_multipart())[0] != END:
    frame = Imu.FromString(parts[1])
    print(frame.header.sequence, frame.timestamp, *frame.accel)
