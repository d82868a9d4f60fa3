# A tray enters an oven at 125 C, which is 40 K hotter for each metre along it.
version: 1
seed: 7

platforms:
  tray: {trajectory: {line: {velocity: [0.25, 0, 0]}}}

sensors:
  tray/probe: &probe
    type: thermocouple
    rate: 100 Hz
    platform: tray
    gas: 125 degC
    gradient: [40, 0, 0]
    time_constant: 0.5 s
  tray/noisy:
    <<: *probe
    count: 64
    voltage: {noise: 4.1 uV}

faults:
  - {sensor: tray/probe, kind: offset, field: temperature, value: 5 K, from: 3 s, until: 4 s}
