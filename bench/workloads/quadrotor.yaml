# A quadrotor in a hover, with the sensors of PX4's own simulation.
platforms:
  quad: {position: [0, 0, 10]}
plants:
  airframe: {type: multirotor, platform: quad}
sensors:
  imu: {preset: icm42688p, rate: 250 Hz, platform: quad, sampling: mean}
  compass: {preset: lis3mdl, rate: 100 Hz, platform: quad}
  barometer: {preset: bmp388, rate: 50 Hz, platform: quad}
  gnss: {preset: ublox-f9p, rate: 10 Hz, platform: quad}
