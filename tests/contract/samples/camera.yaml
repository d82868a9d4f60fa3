type: camera
platform: car
width: 61
height: 37
lens: radtan
distortion: {k1: -0.05, p1: 0.01}
readout: 3 ms
full_well: 5000
read_noise: 3
