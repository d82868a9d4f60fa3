type: radar
platform: car
azimuth_resolution: 10 deg
elevation_resolution: 3 deg
range_noise: 0.1
angle_noise: 0.5 deg
speed_noise: 0.1
reference_range: 30
false_alarms: 2
