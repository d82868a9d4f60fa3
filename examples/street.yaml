# A car with every sensor type, in a small street with traffic. It holds real time on two cores.
version: 1
seed: 7

world:
  origin: {latitude: 47.0, longitude: 8.5, altitude: 488}
  scene:
    - {ground: 400, colour: [0.45, 0.58, 0.36], reflectivity: 0.4, radar_reflectivity: 0, label: 1}
    - {box: [300, 9, 0.02], position: [100, 0, 0], colour: 0.36, reflectivity: 0.15,
       radar_reflectivity: 0, label: 2}
    - &pavement {box: [300, 2.5, 0.3], position: [100, 5.75, 0], colour: 0.72, label: 3,
                 radar_reflectivity: 0.01}
    - {<<: *pavement, position: [100, -5.75, 0]}

    - &house {box: [12, 10, 9], position: [-14, 15, 4.5], colour: [0.87, 0.74, 0.6], label: 4}
    - {<<: *house, box: [14, 10, 9], position: [4, -14, 4.5], colour: [0.8, 0.45, 0.38]}
    - {<<: *house, box: [14, 10, 15], position: [15, 14, 7.5], colour: [0.92, 0.88, 0.78]}
    - {<<: *house, box: [12, 10, 6], position: [26, -14, 3], colour: [0.6, 0.68, 0.76]}
    - {<<: *house, box: [17, 10, 15], position: [37, 15, 7.5], colour: [0.87, 0.74, 0.6]}
    - {<<: *house, box: [12, 10, 6], position: [48, -17, 3], colour: [0.75, 0.62, 0.55]}
    - {<<: *house, box: [14, 10, 12], position: [59, 14, 6], colour: [0.8, 0.45, 0.38]}
    - {<<: *house, box: [14, 10, 6], position: [70, -14, 3], colour: [0.92, 0.88, 0.78]}
    - {<<: *house, box: [17, 10, 6], position: [81, 15, 3], colour: [0.6, 0.68, 0.76]}
    - {<<: *house, box: [12, 10, 12], position: [92, -14, 6], colour: [0.87, 0.74, 0.6]}
    - {<<: *house, box: [14, 10, 12], position: [103, 17, 6], colour: [0.75, 0.62, 0.55]}

    - &trunk {cylinder: {radius: 0.2, height: 3}, position: [16, -6, 1.5], colour: [0.42, 0.3, 0.2], label: 5}
    - &crown {sphere: 1.8, position: [16, -6, 4.4], colour: [0.3, 0.55, 0.25], label: 5}
    - {<<: *trunk, position: [30, 6, 1.5]}
    - {<<: *crown, position: [30, 6, 4.4]}
    - {<<: *trunk, position: [48, -6, 1.5]}
    - {<<: *crown, position: [48, -6, 4.4]}
    - {<<: *trunk, position: [66, 6, 1.5]}
    - {<<: *crown, position: [66, 6, 4.4]}

    - &body {box: [4.4, 1.8, 0.7], position: [0, 0, 0.6], platform: oncoming, colour: [0.8, 0.15, 0.12], label: 6}
    - {<<: *body, box: [2.2, 1.6, 0.55], position: [-0.3, 0, 1.22], colour: [0.2, 0.25, 0.3]}
    - {<<: *body, box: [5.5, 2.1, 2.2], position: [0, 0, 1.4], platform: van, colour: [0.95, 0.8, 0.25]}

platforms:
  car:
    position: [0, -2, 0]
    trajectory: {line: {velocity: [8, 0, 0]}}
    truth_rate: 100 Hz
  van:
    position: [18, -2, 0]
    trajectory: {line: {velocity: [7.5, 0, 0]}}
  oncoming:
    position: [110, 2, 0]
    rpy: [0, 0, 180 deg]
    trajectory: {line: {velocity: [10, 0, 0]}}
    count: 4
    spread: {time: 12 s, distance: 0}

sensors:
  car/imu: {preset: adis16470, rate: 1 kHz, platform: car}
  car/gnss: {preset: ublox-f9p, rate: 10 Hz, platform: car, mount: {position: [0, 0, 1.5]}}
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
               mount: {position: [1, 0, 1.5]}}
