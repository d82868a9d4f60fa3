type: range
platform: car
mount: {rpy: [0, 40 deg, 0]}
fov: 20 deg
noise: 1 cm
random_walk: 0.01
