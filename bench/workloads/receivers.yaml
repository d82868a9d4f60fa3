# 10,000 GNSS receivers, spread along four streets of the town.
world: {origin: {latitude: 47, longitude: 8.5, altitude: 488}, scene: [{mesh: town.stl}]}
platforms:
  p0: &east {count: 2500, spread: {time: 150 s, distance: 0}, position: [-190, -52, 0],
             trajectory: {line: {velocity: [2, 0, 0]}}}
  p1: {<<: *east, position: [-190, 103, 0]}
  p2: &north {<<: *east, position: [2, -190, 0], trajectory: {line: {velocity: [0, 2, 0]}}}
  p3: {<<: *north, position: [-103, -190, 0]}
sensors:
  gnss0: &gnss {preset: ublox-f9p, rate: 10 Hz, constellations: [gps, galileo], raw: true,
                mount: {position: [0, 0, 1.5]}, platform: p0}
  gnss1: {<<: *gnss, platform: p1}
  gnss2: {<<: *gnss, platform: p2}
  gnss3: {<<: *gnss, platform: p3}
