# The run of frames.json: one ideal sensor of each type, before a wall. Change nothing.
world:
  origin: {latitude: 47.0, longitude: 8.5, altitude: 488}
  magnetic_field: {north: 20 uT, east: 5 uT, down: 45 uT}
  scene: [{box: [1, 40, 10], position: [20.5, 0, 0]}]
platforms:
  cart: {trajectory: {line: {velocity: [10, 0, 0]}}, truth_rate: 10}
sensors:
  imu: &each {type: imu, rate: 10, platform: cart}
  gnss: {<<: *each, type: gnss}
  magnetometer: {<<: *each, type: magnetometer}
  barometer: {<<: *each, type: barometer}
  encoder: {<<: *each, type: encoder, wheel_radius: 0.1 m, counts_per_turn: 1024}
  range: {<<: *each, type: range, max_range: 50}
  radar: {<<: *each, type: radar, fov: 1 deg, vertical_fov: 1 deg, azimuth_resolution: 1 deg}
  lidar: {<<: *each, type: lidar, beams: {count: 1}, columns: 1}
  camera: {<<: *each, type: camera, output: depth, width: 2, height: 2, fov: 10 deg, max_range: 50}
  analog: {type: analog, rate: 20, block: 2, count: 3, signal: [constant: 1.5]}
