# One large sensor of each type.
world: {origin: {latitude: 47, longitude: 8.5}, scene: [{mesh: town.stl}]}
platforms:
  car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}, position: [-150, 0, 1.8]}
sensors:
  imu: &many {preset: adis16470, rate: 100 Hz, count: 500000, platform: car}
  analog: {type: analog, rate: 51.2 kHz, block: 64, count: 100000, adc: {bits: 16, range: 10},
           signal: [{sine: {frequency: 1 kHz, amplitude: 1}}, {white: {density: 1e-5}}]}
  gnss: {<<: *many, preset: ublox-m8, time_to_first_fix: 0}
  barometer: {<<: *many, preset: bmp388}
  magnetometer: {type: magnetometer, rate: 100 Hz, count: 500000, platform: car, noise: 0.3 uT}
  encoder: {type: encoder, rate: 100 Hz, count: 250000, block: 2, platform: car, slip_noise: 0.01}
  exact: {type: truth, rate: 100 Hz, count: 500000, platform: car}
  range: {type: range, rate: 100 Hz, count: 100000, platform: car}
  radar: {preset: ars408-near, rate: 10 Hz, platform: car}
  camera: {type: camera, rate: 30 Hz, width: 1920, height: 1080, full_well: 10000, platform: car}
  lidar: {preset: os1-128, columns: 2048, rate: 10 Hz, platform: car}
