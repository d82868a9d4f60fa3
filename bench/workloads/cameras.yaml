# Four 1080p cameras that look all round, and an IMU on an endpoint of its own.
world: {scene: [{mesh: town.stl}]}
platforms:
  car: {trajectory: {line: {velocity: [10, 0, 0]}}, position: [-150, 0, 1.8]}
sensors:
  imu: {preset: adis16470, rate: 1 kHz, platform: car}
  front: &camera {type: camera, width: 1920, height: 1080, rate: 30 Hz, platform: car,
                  full_well: 10000, read_noise: 3, publish: 'ipc://cameras'}
  left: {<<: *camera, mount: {rpy: [0, 0, 90 deg]}}
  back: {<<: *camera, mount: {rpy: [0, 0, 180 deg]}}
  right: {<<: *camera, mount: {rpy: [0, 0, -90 deg]}}
