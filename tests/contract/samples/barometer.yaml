type: barometer
platform: car
noise: 1.2
turn_on_bias: 20
random_walk: 0.5
bias_per_kelvin: 0.75
true_bias: true
