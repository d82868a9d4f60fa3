extends: dipole.yaml
variables:
  shaft: {unit: rpm, points: [[0 s, 0], [20 s, 1800]], interpolation: linear, rate: 10 Hz}
  logged: {file: log.csv, column: 2, time_unit: s, separator: comma, decimal: point}
  cell_v: {unit: V, count: 2, names: [a, b], initial: 3.7, max_age: 1 s, on_stale: drop}
  x: {}
  motors: {count: 2}
  rotors: {unit: rpm, count: 2}
platforms:
  {cart: {}, sled: {}, quad: {}, plane: {trajectory: {live: {frame: ned}}, truth_rate: 10}, car: {},
   bot: {ros: {frame: foot, links: [{name: deck}, {name: mast, parent: deck, position: [0, 0, 1], rpy: [0, 0, 0]}]}}}
world:
  wind: {velocity: [1, 2, 0], turbulence: 0.5, scale: 30 m}
  scene: [{mesh: parts.obj, submesh: far}]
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
  airframe:
    {type: multirotor, platform: quad, motors: motors, speeds: rotors, mass: 1 kg, inertia: [0.1, 0.1, 0.2],
     size: [0.4, 0.4, 0.1], ground: -1 m, friction: 0.5, max_thrust: 9 N, max_speed: 9000 rpm, idle_speed: 0,
     torque_ratio: 2 cm, spin_up: 10 ms, spin_down: 20 ms, rotor_drag: 1e-4, drag_area: 0.02,
     rotors: [{position: [0, 0, 0.1], spin: cw, axis: [0, 0, 1]}, {position: [0, 0, 0.2], spin: ccw}]}
  base:
    {type: drive, platform: bot, steering: differential, wheel_radius: 0.1, wheel_separation: 0.4, axle: [0.1, 0, 0],
     max_speed: 1, max_reverse_speed: 0.5, max_turn_rate: 1, max_acceleration: 1, max_angular_acceleration: 1,
     command_timeout: 1 s, radius_error: [0, 1%], separation_error: 1%, slip_noise: 0.001,
     body: {size: [1, 1, 1], position: [0, 0, 1]},
     ros: {command: go, odometry: gone, frame: start, publish_tf: false, wheel_joints: [l, r]}}
  chassis:
    {type: drive, platform: car, steering: ackermann, wheelbase: 2, max_steering_angle: 30 deg, max_steering_rate: 1,
     ros: {steering_joints: [l, r]}}
sensors:
  left: {type: camera, rate: 1, width: 8, height: 8, platform: bot, ros: {topic: left/image, frame: left_eye}}
  right: {type: camera, rate: 1, width: 8, height: 8, platform: bot, left: left, mount: {position: [0, -0.1, 0]}}
  os: {preset: os1-64, rate: 10, publish: 'tcp://127.0.0.1:5557'}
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
  imu: {type: imu, rate: 100, sampling: mean, vibration: {tones: [{shaft: rotors, order: 2, at_speed: 5000 rpm, accel: 1}]}}
  flow:
    {type: optical_flow, rate: 50, min_range: 8 cm, max_range: 30 m, max_rate: 7 rad/s, noise_density: 0.01, bias: 0.01,
     turn_on_bias: 0.01, random_walk: 0.01, markov_bias: 0.01, correlation_time: 9 s, scale_error: 1%, bias_per_kelvin: 0.01,
     scale_per_kelvin: 1e-4, bandwidth: 20 Hz, temperature: &warm_up {start: 20 degC, end: 40 degC, time_constant: 60 s}}
  other_flow: {type: optical_flow, rate: 50, noise: 0.1}
  pitot:
    {type: airspeed, rate: 50, noise_density: 0.1, bias: 1, turn_on_bias: 1, random_walk: 0.1, markov_bias: 1,
     correlation_time: 9 s, scale_error: 1%, bias_per_kelvin: 0.1, scale_per_kelvin: 1e-4, bandwidth: 20 Hz,
     temperature: *warm_up, range: 6895 Pa, bits: 14, true_bias: true}
  other_pitot: {type: airspeed, rate: 50, noise: 1 Pa, resolution: 0.5 Pa}
  mag: {type: magnetometer, rate: 10}
  baro: {type: barometer, rate: 10}
  gnss: {type: gnss, rate: 10, second_antenna: {position: [1, 0, 0], noise: 5 mm}}
  down: {type: range, rate: 10, ros: {radiation: ultrasound}}
  puck: {preset: vlp16, rate: 10, publish: 'tcp://127.0.0.1:5557'}
bridges:
  ros: {protocol: ros2, domain: 7, interface: lo, receive: {/motors: motors}}
  ouster: {protocol: ouster, sensor: os, metadata: os.json}
  gps: {protocol: nmea, to: pty, baud: 9600, instance: 0, sensor: gnss, wait_for_peer: true}
  packets: {protocol: velodyne, sensor: puck, pcap: out.pcap, force: true}
  autopilot:
    {protocol: mavlink, imu: imu, magnetometer: mag, barometer: baro, gnss: [gnss], range: down, min_range: 1,
     max_range: 9, publish: 'tcp://127.0.0.1:5560', speed: max, step_timeout: 1 s, no_step: false,
     airspeed: pitot, flow: flow, controls: motors, relay: 'udp://127.0.0.1:14550', strict: true}
  sitl: {protocol: ardupilot}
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
