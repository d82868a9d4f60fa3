# An aeroplane that JSBSim flies, whose states are in latitude, longitude and north-east-down. Until
# the autopilot arms, it keeps its trim. In this folder:
#
#   hilsense test jsbsim.yaml --lockstep --duration 10s -- sh -c 'python3 jsbsim_vehicle.py & YOUR_AUTOPILOT'
world:
  origin: {latitude: 47.397742, longitude: 8.545594, altitude: 488 m}
platforms:
  plane: {trajectory: {live: {frame: geodetic}}}
sensors:
  imu: {preset: icm42688p, rate: 250 Hz, platform: plane, sampling: mean}
  compass: {preset: lis3mdl, rate: 50 Hz, platform: plane}
  barometer: {preset: bmp388, rate: 50 Hz, platform: plane}
  pitot: {type: airspeed, rate: 50 Hz, platform: plane, noise: 1 Pa}
  gnss: {preset: ublox-f9p, rate: 10 Hz, platform: plane}
bridges:
  autopilot: {protocol: mavlink, speed: max}
expect:
  - {name: holds its altitude, value: gnss.altitude, min: 1500 m, max: 1550 m}
  - {name: holds 90 knots, value: pitot.differential_pressure, min: 1250 Pa, max: 1390 Pa}
