type: optical_flow
platform: car
mount: {rpy: [0, 10 deg, 0]}
noise: 0.02
random_walk: 0.01
scale_error: 2 %
