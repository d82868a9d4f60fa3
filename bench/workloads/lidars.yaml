# 32 lidars of 128 x 2,048 rays that drive through the town, four to an endpoint.
world: {scene: [{mesh: town.stl}]}
platforms:
  p0: &fleet {count: 4, spread: {distance: 50 m}, trajectory: {line: {velocity: [4, 0, 0]}},
              position: [-190, -150, 0]}
  p1: {<<: *fleet, position: [-30, -150, 0]}
  p2: {<<: *fleet, position: [-190, -50, 0]}
  p3: {<<: *fleet, position: [-30, -50, 0]}
  p4: {<<: *fleet, position: [-190, 50, 0]}
  p5: {<<: *fleet, position: [-30, 50, 0]}
  p6: {<<: *fleet, position: [-190, 100, 0]}
  p7: {<<: *fleet, position: [-30, 100, 0]}
sensors:
  lidar0: &lidar
    preset: os1-128
    columns: 2048
    dark_range: 1 km   # so that every hit is a point
    angle_noise: 0.01 deg
    rate: 10 Hz
    mount: {position: [0, 0, 1.8]}
    platform: p0
    publish: ipc://0
  lidar1: {<<: *lidar, platform: p1, publish: 'ipc://1'}
  lidar2: {<<: *lidar, platform: p2, publish: 'ipc://2'}
  lidar3: {<<: *lidar, platform: p3, publish: 'ipc://3'}
  lidar4: {<<: *lidar, platform: p4, publish: 'ipc://4'}
  lidar5: {<<: *lidar, platform: p5, publish: 'ipc://5'}
  lidar6: {<<: *lidar, platform: p6, publish: 'ipc://6'}
  lidar7: {<<: *lidar, platform: p7, publish: 'ipc://7'}
