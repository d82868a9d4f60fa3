# Lidars of 128 x 2,048 rays that drive through the town, on four endpoints. Cases set their count.
world: {scene: [{mesh: town.stl}]}
platforms:
  car: {spread: {distance: 12.5 m}, trajectory: {line: {velocity: [4, 0, 0]}}, position: [-190, -150, 0]}
sensors:
  lidar:
    preset: os1-128
    columns: 2048
    angle_noise: 0.01 deg
    output: range_image
    rate: 10 Hz
    mount: {position: [0, 0, 1.8]}
    platform: car
    publish: ['ipc://0', 'ipc://1', 'ipc://2', 'ipc://3']
