# A 1080p camera that looks down a street of the town.
world: {scene: [{mesh: town.stl}]}
sensors:
  camera: {type: camera, width: 1920, height: 1080, rate: 30 Hz, mount: {position: [-150, 0, 1.8]}}
