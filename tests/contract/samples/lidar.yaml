type: lidar
platform: car
beams: {count: 7, interleaved: true, firing_interval: 1 us}
columns: 300
max_range: 11
range_noise: 2 cm
angle_noise: 0.1 deg
dropout: 10 %
returns: dual
