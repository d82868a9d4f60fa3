"""Plots the last ten seconds of one array, as in: live_plot.py car/imu gyro"""

import argparse
import time
from collections import deque

import matplotlib.pyplot as plt
import numpy as np

import hilsense

SHOWN_NS = 10e9
REDRAW_S = 0.1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("topic")
parser.add_argument("array")
parser.add_argument("--connect", default=hilsense.DEFAULT_ENDPOINT)
parser.add_argument("--save", help="write the plot to this file when the run ends")
arguments = parser.parse_args()

figure, axes = plt.subplots()
recent: deque[tuple[np.ndarray, np.ndarray]] = deque()
with hilsense.Subscriber(arguments.connect, arguments.topic) as frames:
    while not frames.is_over and plt.fignum_exists(figure.number):
        redraw_at = time.monotonic() + REDRAW_S
        while time.monotonic() < redraw_at and (frame := frames.receive(REDRAW_S)):
            recent.append((frame.times_ns, getattr(frame, arguments.array)[:, 0]))
            while recent[-1][0][0] - recent[0][0][0] > SHOWN_NS:
                recent.popleft()
        if recent:
            times_ns, values = map(np.concatenate, zip(*recent, strict=True))
            axes.clear()
            axes.plot(times_ns / 1e9, values)
            axes.set(title=arguments.topic, xlabel="simulated time (s)", ylabel=arguments.array)
        plt.pause(0.001)
    print(frames.counts)
if arguments.save:
    figure.savefig(arguments.save)
