# A quadrotor for an autopilot that speaks MAVLink, with a flight that it must survive:
#
#   hilsense test examples/quadrotor.yaml --lockstep --duration 90s -- python3 examples/autopilot/autopilot.py
#
# The autopilot takes off to 10 m, flies two circles, and lands where it started. For another
# mission, change `expect`.
world:
  origin: {latitude: 47.397742, longitude: 8.545594, altitude: 488 m}
  wind: {velocity: [2, 1, 0], turbulence: 0.5 m/s}

platforms:
  quad: {}

plants:
  airframe: {type: multirotor, platform: quad}   # PX4's Iris

sensors:
  imu0: &imu
    preset: icm42688p
    rate: 250 Hz
    platform: quad
    sampling: mean
    vibration:
      tones: [{shaft: airframe/speeds, at_speed: 800 rad/s, accel: 0.5 m/s^2, gyro: 0.01 rad/s}]
  imu1: *imu
  compass: {preset: lis3mdl, rate: 50 Hz, platform: quad}
  barometer: {preset: bmp388, rate: 50 Hz, platform: quad}
  gnss: {preset: ublox-f9p, rate: 10 Hz, platform: quad, latency: 10 ms}

bridges:
  autopilot: {protocol: mavlink, to: 'tcp://127.0.0.1:4560', speed: max}

faults:
  - {name: no GNSS, sensor: gnss, kind: dropout, from: 30 s, duration: 10 s}
  - {name: dead IMU, sensor: imu0, kind: dropout, from: 50 s}
  # - {name: cut motor, variable: 'airframe/motors[0]', kind: stuck, value: 0, from: 20 s}

expect:
  - {name: holds its height, value: truth/quad.position.z, min: 8 m, max: 12 m, from: 15 s, until: 65 s}
  - {name: flies the circle, value: truth/quad.position.y, min: 18 m, from: 15 s, within: 15 s}
  - {name: keeps to it east and west, value: truth/quad.position.x, min: -14 m, max: 14 m}
  - {name: keeps to it north and south, value: truth/quad.position.y, min: -4 m, max: 24 m}
  - {name: stays upright, value: truth/quad.tilt, max: 25 deg}
  - {name: comes down gently, value: truth/quad.velocity.z, min: -1.5 m/s}
  - {name: lands, value: truth/quad.position.z, max: 1 cm, from: 87 s}
  - {name: stops its motors, value: airframe/motors, max: 0, from: 89 s}
