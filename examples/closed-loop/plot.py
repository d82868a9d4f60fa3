"""Draws the track that run.py printed: plot.py TRACK.csv OUT.png"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from common import FAULT_TIMES_S, north_of_road

track = np.genfromtxt(sys.argv[1], delimiter=",", names=True)
road = np.vectorize(north_of_road)(track["east"])

figure, (above, error, speed) = plt.subplots(3, figsize=(9, 6.5), layout="constrained")
above.plot(track["east"], road, color="0.75", linewidth=5, label="road")
above.plot(track["east"], track["north"], label="true track")
above.set(xlabel="east (m)", ylabel="north (m)")
error.axhline(0, color="0.75")
error.plot(track["time"], track["north"] - road)
error.set(xlabel="time (s)", ylabel="north of the road (m)")
speed.plot(track["time"], track["speed"])
speed.set(xlabel="time (s)", ylabel="speed (m/s)")

for (kind, span), colour in zip(FAULT_TIMES_S.items(), ("tab:orange", "tab:red"), strict=True):
    start, end = np.interp(span, track["time"], track["east"])
    above.axvspan(start, end, color=colour, alpha=0.15, label=f"GNSS {kind}")
    for axes in (error, speed):
        axes.axvspan(*span, color=colour, alpha=0.15)
figure.legend(loc="outside upper center", ncols=4, frameon=False)
figure.savefig(sys.argv[2], dpi=100)
