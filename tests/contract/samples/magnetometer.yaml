type: magnetometer
platform: car
hard_iron: [3 uT, -2 uT, 1 uT]
soft_iron: [[1.1, 0.02, 0], [0.02, 0.9, 0], [0, 0, 1]]
noise: 0.3 uT
turn_on_bias: 1 uT
bandwidth: 20 Hz
true_bias: true
