# Every kind of value fault, on every form of reading, alone and overlapping.
seed: 3
world:
  origin: {latitude: 47, longitude: 8.5, altitude: 488}
  scene: [{box: [21, 17, 9], position: [1, 1, 2]}]
platforms:
  car: {trajectory: {circle: {radius: 3, speed: 2}}}
  ghost: {trajectory: {line: {velocity: [0, 9, 0]}}}
sensors:
  imu: {preset: adis16470, rate: 200, count: 37, block: 3, platform: car}
  daq: {type: analog, rate: 1000, count: 5, block: 7, unit: degC, noise: 0.1}
  gnss: {preset: ublox-m8, rate: 50, count: 4, platform: car, time_to_first_fix: 0.1}
  wheel: {type: encoder, rate: 100, count: 6, block: 4, platform: car, counter_bits: 12}
  cloud: {preset: vlp16, rate: 10, columns: 100, dropout: 10%, platform: car}
  ranges: {preset: vlp16, rate: 10, columns: 100, output: range_image, platform: car}
  colour: {type: camera, rate: 10, width: 45, height: 31, platform: car}
  depth: {type: camera, rate: 10, width: 45, height: 31, output: depth, platform: car}
  radar: {preset: ars408-near, rate: 10, platform: car}
faults:
  - {sensor: imu, kind: noise, field: gyro, deviation: [1, 2, 3], from: 0.1, until: 1.5}
  - {sensor: imu, kind: stuck, instances: [3, 10-20], from: 0.31, until: 0.6}
  - {sensor: imu, kind: drift, field: accel, rate: 2, instances: [5-12], from: 0.4}
  - {sensor: imu, kind: stuck, field: gyro, from: 0.71, until: 0.8}
  - {sensor: imu, kind: garbage, probability: 20%, from: 1.6, until: 1.7}
  - {sensor: imu, kind: dropout, instances: [0, 36], from: 0.9, until: 1.0}
  - {sensor: imu, kind: dropout, field: accel, instances: [30-36], from: 0.95, until: 1.1}
  - {sensor: imu, kind: slow, one_in: 4, instances: [1-2], from: 0.95, until: 1.3}
  - {sensor: daq, kind: scale, factor: 2, from: 0.2, until: 1}
  - {sensor: daq, kind: spikes, value: 5, probability: 10%, from: 0.5}
  - {sensor: gnss, kind: offset, field: position, value: [5, -4, 3], until: 0.5}
  - {sensor: gnss, kind: noise, field: velocity, deviation: 1, until: 0.9}
  - {sensor: gnss, kind: jamming, deviation: 20, from: 0.4, until: 0.7}
  - {sensor: gnss, kind: jamming, instances: [1], from: 0.8, until: 1.1}
  - {sensor: gnss, kind: spoofing, platform: ghost, velocity: [1, 0, 0], from: 1, until: 1.5}
  - {sensor: gnss, kind: stuck, field: position, from: 1.6}
  - {sensor: wheel, kind: scale, field: speed, factor: 1.5, from: 0.21, until: 0.6}
  - {sensor: wheel, kind: noise, field: speed, deviation: 0.5, instances: [2-4], from: 0.5, until: 1}
  - {sensor: wheel, kind: stuck, field: speed, instances: [1, 3], from: 0.7, until: 1.2}
  - {sensor: wheel, kind: drift, field: speed, rate: 1, from: 1.1, until: 1.4}
  - {sensor: wheel, kind: offset, value: 3000, from: 1.3, until: 1.5}
  - {sensor: cloud, kind: noise, deviation: 0.2, until: 1}
  - {sensor: cloud, kind: stuck, from: 0.5, until: 1.2}
  - {sensor: cloud, kind: garbage, probability: 5%, from: 1.5}
  - {sensor: ranges, kind: spikes, value: 2, probability: 30%}
  - {sensor: colour, kind: noise, deviation: 20, from: 0.3}
  - {sensor: colour, kind: garbage, probability: 10%, from: 1.5}
  - {sensor: depth, kind: scale, factor: 1.1, from: 0.3}
  - {sensor: radar, kind: offset, field: range_rate, value: 3}
