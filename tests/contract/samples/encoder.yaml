type: encoder
platform: car
mount: {position: [0, 0.8, 0]}
counts_per_turn: 1e6
radius_error: 1 %
slip: 2 %
slip_noise: 0.01
