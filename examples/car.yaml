# A car with every navigation sensor. It waits five seconds, then laps a hilly circuit near Zurich.
version: 1
seed: 7

world:
  origin: {latitude: 47.0, longitude: 8.5, altitude: 488, geoid_separation: 48}

platforms:
  car:
    truth_rate: 100 Hz
    lead_in: 5 s
    trajectory:
      waypoints:
        - position: [0, 0, 0]
        - position: [120, 10, 2]
        - position: [150, 90, 5]
        - position: [60, 140, 3]
        - position: [-30, 70, 1]
      speed: 36 km/h
      at_end: loop

sensors:
  car/imu: {preset: adis16470, rate: 1 kHz, platform: car, true_bias: true}
  car/gnss: {preset: ublox-f9p, rate: 10 Hz, platform: car, mount: {position: [1, 0, 1.5]}}
  car/compass: {type: magnetometer, rate: 100 Hz, platform: car, noise: 0.3 uT}
  car/barometer: {preset: bmp388, rate: 50 Hz, platform: car}
  car/left_wheel: &wheel
    type: encoder
    rate: 100 Hz
    platform: car
    mount: {position: [0, 0.8, 0]}
    wheel_radius: 0.31 m
    counts_per_turn: 2048
  car/right_wheel: {<<: *wheel, mount: {position: [0, -0.8, 0]}}
