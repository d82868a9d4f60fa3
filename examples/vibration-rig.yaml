# A 10 kHz IMU on a car that drives in a circle, and a bearing test rig with 32 accelerometers.
version: 1
seed: 7

platforms:
  car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}}

sensors:
  car/imu:
    type: imu
    rate: 10 kHz
    platform: car
    mount: {position: [0.5, 0, 0]}
    gyro: {noise_density: 0.34 deg/sqrt(h), range: 2000 deg/s, bits: 16}
    accel: {noise_density: 0.037 m/s/sqrt(h), range: 40 g, bits: 16}
    vibration:
      tones: [{frequency: 85 Hz, accel: [0.02 g, 0.02 g, 0.05 g]}]   # the engine

  rig/vibration:
    type: analog
    rate: 51.2 kHz
    count: 32
    block: 512
    unit: m/s^2
    signal:
      - sine: {frequency: 29.95 Hz, amplitude: 0.2 g}                # the shaft's unbalance
      - impacts: {frequency: 107.4 Hz, amplitude: 2 g, resonance: 3.4 kHz, decay: 1.2 ms}
      - white: {density: 30 ug/sqrt(Hz)}
    gain_spread: 2 %
    phase_spread: 180 deg
    adc: {bits: 24, range: 50 g}
