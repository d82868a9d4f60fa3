extends: dipole.yaml
variables:
  shaft: {unit: rpm, points: [[0 s, 0], [20 s, 1800]], interpolation: linear, rate: 10 Hz}
  logged: {file: log.csv, column: 2, time_unit: s, separator: comma, decimal: point}
  cell_v: {unit: V, count: 2, names: [a, b], initial: 3.7, max_age: 1 s, on_stale: drop}
  x: {}
platforms: {cart: {}, sled: {}}
plants:
  spring: &spring
    type: fmu
    file: spring.fmu
    step: 1 ms
    overrun: abort
    timeout: 2 s
    parameters: {k: 3}
    inputs: {force: logged}
    outputs: {steps: x}
    platform: cart
    motion: {position: &zeros [zero, zero, zero], rpy: *zeros, velocity: *zeros, angular_velocity: *zeros}
  other:
    type: fmu
    file: spring.fmu
    platform: sled
    motion: {position: *zeros, orientation: [zero, zero, zero, gain], velocity: *zeros, angular_velocity: *zeros}
sensors:
  cells:
    type: analog
    rate: 10 kHz
    names: [a, b]
    signal:
      - {variable: cell_v, sensitivity: 1, from: 1 s, until: 9 s, rise: 1 s}
      - sine: {shaft: shaft, order: 2, amplitude: 1, modulation: {order: 1, depth: 0.5}}
      - sine: {frequency: 50, amplitude: 1, modulation: {frequency: 1, depth: 0.5}}
      - impacts: {<<: &ring {amplitude: 1, resonance: 3 kHz, decay: 1 ms}, shaft: shaft, order: 3.6, jitter: 1%, modulation: {order: 1, depth: 0.5}}
      - impacts: {<<: *ring, frequency: 50, modulation: {frequency: 1, depth: 0.5}}
  imu: {type: imu, rate: 100}
  mag: {type: magnetometer, rate: 10}
  baro: {type: barometer, rate: 10}
  gnss: {type: gnss, rate: 10}
  down: {type: range, rate: 10}
  puck: {preset: vlp16, rate: 10, publish: 'tcp://127.0.0.1:5557'}
bridges:
  gps: {protocol: nmea, to: pty, baud: 9600, instance: 0, sensor: gnss, wait_for_peer: true}
  packets: {protocol: velodyne, pcap: out.pcap, force: true}
  autopilot:
    {protocol: mavlink, imu: imu, magnetometer: mag, barometer: baro, gnss: [gnss], range: down, min_range: 1,
     max_range: 9, publish: 'tcp://127.0.0.1:5560', speed: max, step_timeout: 1 s, no_step: false}
  body:
    protocol: can
    dbc: car.dbc
    bitrate: 500 kbit/s
    data_bitrate: 2 Mbit/s
    send:
      Yaw:
        every: 10 ms
        phase: 1 ms
        on_dropout: hold
        signals: {YawRate: imu.gyro.z}
        counter: Alive
        counter_max: 14
        checksum: {signal: Crc, kind: crc, polynomial: 0x1D, reflected: false, initial: 0xFF, final_xor: 0, before: [1], after: [2], bytes: 0-6}
      Guarded: {every: 10 ms, checksum: {signal: Crc8, kind: e2e_p01, data_id: 7}}
    receive: {Command.Valve*: {value: cell_v, unit: V}}
faults:
  - {name: loose, sensor: cells, kind: stuck, value: 0 V, before_adc: true, duration: 20 ms, every: 1 s}
  - {variable: x, kind: stuck}
  - {message: Yaw, kind: bad_checksum}
expect:
  - {name: in range, value: cell_v, min: 3 V, max: 4 V, from: 1 s, until: 2 s}
  - {value: x, equals: 1, tolerance: 0.1, after: loose, within: 1 s}
