# A car with every sensor type, in a street with traffic. It holds real time on two cores.
version: 1
seed: 7

world:
  origin: {latitude: 47.0, longitude: 8.5, altitude: 488}
  sun: {azimuth: -128 deg, elevation: 47 deg, brightness: 2, colour: [1, 0.94, 0.83], ambient: 0.5}
  scene:   # street/make.py writes these files
    - {mesh: street/grass.glb, reflectivity: 0.4, radar_reflectivity: 0, label: 1}
    - {mesh: street/road.glb, reflectivity: 0.15, radar_reflectivity: 0, label: 2}
    - {mesh: street/pavements.glb, reflectivity: 0.35, radar_reflectivity: 0.01, label: 3}
    - {mesh: street/houses.glb, label: 4}
    - {mesh: street/trees.glb, radar_reflectivity: 0.1, label: 5}
    - {mesh: street/furniture.glb, label: 7}
    - {mesh: street/car.glb, platform: oncoming, label: 6}
    - {mesh: street/van.glb, platform: van, label: 6}

platforms:
  car:
    position: [0, -2, 0]
    trajectory: {line: {velocity: [8, 0, 0]}}
    truth_rate: 100 Hz
  van:
    position: [18, -2, 0]
    trajectory: {line: {velocity: [8.2, 0, 0]}}
  oncoming:
    position: [110, 2, 0]
    rpy: [0, 0, 180 deg]
    trajectory: {line: {velocity: [10, 0, 0]}}
    count: 4
    spread: {time: 12 s, distance: 0}

sensors:
  car/imu: {preset: adis16470, rate: 1 kHz, platform: car}
  car/gnss: {preset: ublox-f9p, rate: 10 Hz, platform: car, mount: {position: [0, 0, 1.5]},
             constellations: [gps, galileo]}
  car/compass: {type: magnetometer, rate: 100 Hz, platform: car, noise: 0.3 uT}
  car/barometer: {preset: bmp388, rate: 50 Hz, platform: car}
  car/wheel: {type: encoder, rate: 100 Hz, platform: car, wheel_radius: 0.31 m}
  car/knock:
    type: analog
    rate: 25.6 kHz
    count: 4
    block: 256
    signal: [{impacts: {frequency: 40, amplitude: 1, resonance: 6 kHz, decay: 1 ms}}]
  car/lidar: {preset: vlp16, rate: 10 Hz, platform: car, mount: {position: [0, 0, 1.9]}}
  car/radar: {preset: ars408-near, rate: 14 Hz, platform: car, mount: {position: [2.2, 0, 0.6]}}
  car/sonar: {type: range, rate: 20 Hz, platform: car, fov: 30 deg, max_range: 6 m, noise: 1 cm,
              mount: {position: [0, -0.9, 0.6], rpy: [0, 0, -90 deg]}}
  car/camera: {type: camera, rate: 10 Hz, platform: car, width: 320, height: 180, full_well: 10000,
               lighting: shadows, exposure: 0.7, mount: {position: [1, 0, 1.5]}}
