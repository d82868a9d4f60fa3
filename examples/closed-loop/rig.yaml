# The sensors of a car whose motion comes from vehicle.py.
seed: 7

world:
  origin: {latitude: 47.0, longitude: 8.5}

platforms:
  car: {trajectory: live}

sensors:
  car/gnss:
    type: gnss
    rate: 10 Hz
    platform: car
    latency: 5 ms
    position: {noise: 0.2 m}
    velocity: {noise: 0.05 m/s}
  car/wheel:
    type: encoder
    rate: 50 Hz
    platform: car
    latency: 5 ms
    wheel_radius: 0.3 m
    counts_per_turn: 2048
    radius_error: 0.01
  # The last frame of each 20 ms cycle, which the controller answers with one command.
  car/imu:
    type: imu
    rate: 50 Hz
    platform: car
    latency: 10 ms
    gyro: {noise_density: 2e-4, bias: 0.1 deg/s}
