type: gnss
platform: car
mount: {position: [0, 0, 1.5]}
position: {noise: [0.3, 0.3, 0.5], bias: 1, turn_on_bias: 0.5, markov_bias: 2, correlation_time: 1 s}
velocity: {noise: 0.05, random_walk: 0.01}
true_bias: true
second_antenna: {position: [0.6, 0.2, 0], noise: 5 mm}
