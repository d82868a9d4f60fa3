# Vehicles with every navigation sensor, on a loop through waypoints. Cases set their count.
world: {origin: {latitude: 47, longitude: 8.5, altitude: 488}}
platforms:
  car:
    trajectory:
      waypoints: [{position: [0, 0, 0]}, {position: [120, 10, 2]}, {position: [150, 90, 5]},
                  {position: [60, 140, 3]}, {position: [-30, 70, 1]}]
      speed: 12 m/s
      at_end: loop
sensors:
  imu:
    type: imu
    rate: 1 kHz
    platform: car
    gyro: {noise_density: 1.7e-4, random_walk: 1.9e-5, markov_bias: 8 deg/h, correlation_time: 300 s,
           range: 2000 deg/s, bits: 16}
    accel: {noise_density: 2.0e-3, random_walk: 3.0e-3, markov_bias: 13 ug, correlation_time: 300 s,
            range: 16 g, bits: 16}
  gnss: {preset: ublox-m8, rate: 10 Hz, platform: car}
  compass: {type: magnetometer, rate: 100 Hz, platform: car, noise: 0.3 uT, turn_on_bias: 2 uT}
  barometer: {preset: bmp388, rate: 50 Hz, platform: car}
  wheel: {type: encoder, rate: 100 Hz, platform: car, wheel_radius: 0.3 m, slip_noise: 0.01}
