# The quadrotor's take-off, with MuJoCo in place of the built-in plant. In this folder:
#
#   hilsense test mujoco.yaml --lockstep --duration 15s -- sh -c 'python3 mujoco_vehicle.py & python3 autopilot.py'
world:
  origin: {latitude: 47.397742, longitude: 8.545594, altitude: 488 m}
platforms:
  quad: {trajectory: live}
sensors:
  imu: {preset: icm42688p, rate: 250 Hz, platform: quad, sampling: mean}
  compass: {preset: lis3mdl, rate: 50 Hz, platform: quad}
  barometer: {preset: bmp388, rate: 50 Hz, platform: quad}
  gnss: {preset: ublox-f9p, rate: 10 Hz, platform: quad}
bridges:
  autopilot: {protocol: mavlink, speed: max}
expect:
  - {name: climbs to 10 m, value: truth/quad.position.z, min: 9 m, max: 11 m, from: 13 s, until: 15 s}
  - {name: stays upright, value: truth/quad.tilt, max: 25 deg}
