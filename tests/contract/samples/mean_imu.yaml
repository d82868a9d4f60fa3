type: imu
sampling: mean
platform: car
mount: {position: [0.5, 0.1, 0.2], rpy: [5 deg, 10 deg, 90 deg]}
accel: {noise_density: 2e-3, random_walk: 3e-3, bandwidth: 80 Hz}
gyro: {noise_density: 1e-3}
vibration: {tones: [{frequency: 33, accel: 0.5}, {shaft: rotors, at_speed: 300, accel: 1, gyro: 0.1}]}
earth_rotation: true
