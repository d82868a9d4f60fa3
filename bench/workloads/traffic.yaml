# Lidars of 128 x 2,048 rays that drive through the town, against oncoming cars.
world:
  scene: [{mesh: town.stl}, {box: [4.4, 1.8, 1.4], position: [0, 0, 0.7], platform: traffic}]
platforms:
  car: {count: 64, spread: {distance: 12.5 m}, trajectory: {line: {velocity: [4, 0, 0]}},
        position: [-190, -150, 0], truth_rate: 10 Hz}
  traffic: {count: 900, spread: {distance: 12 m}, trajectory: {line: {velocity: [-4, 0, 0]}},
            position: [-185, -147, 0]}
sensors:
  lidar: {preset: os1-128, columns: 2048, angle_noise: 0.01 deg, rate: 10 Hz,
          mount: {position: [0, 0, 1.8]}, platform: car}
