type: airspeed
platform: car
mount: {position: [0.3, 0, 0], rpy: [0, 5 deg, 0]}
noise: 0.5 Pa
turn_on_bias: 2 Pa
random_walk: 0.1
bandwidth: 30 Hz
true_bias: true
