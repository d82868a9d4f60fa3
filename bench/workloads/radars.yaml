# 64 radars of 75 cells, each of 25 rays, that drive through the town.
world: {scene: [{mesh: town.stl}]}
platforms:
  car: {count: 64, spread: {distance: 12.5 m}, trajectory: {line: {velocity: [0.4, 0, 0]}},
        position: [-190, -150, 0]}
sensors:
  radar: {type: radar, rate: 20 Hz, reference_range: 150 m, mount: {position: [0, 0, 0.6]},
          platform: car}
