# What a small robot carries, in the town.
world: {scene: [{mesh: town.stl}]}
platforms:
  car: {trajectory: {line: {velocity: [10, 0, 0]}}, position: [-150, 0, 1.8]}
sensors:
  lidar: {preset: vlp16, rate: 10 Hz, platform: car}
  depth: {type: camera, output: depth, width: 320, height: 240, rate: 30 Hz, platform: car}
