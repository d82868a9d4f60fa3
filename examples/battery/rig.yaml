# A battery of 96 cells, whose sensors report to a controller on CAN. Run `make` first.
variables:
  demand: {unit: A, points: [[0 s, 20 A], [0.5 s, 80 A], [4 s, 40 A]]}
  contactor: {initial: 1} # the controller writes these two
  reason: {}
  cell_v: {unit: V, count: 96} # and the plant these three
  module_t: {unit: degC, count: 8}
  current: {unit: A}

plants:
  pack:
    type: fmu
    file: build/pack.fmu
    step: 1 ms
    parameters: {R0: 1 mohm, capacity: 60 Ah}
    inputs: {closed: contactor, demand: demand}
    outputs: {"U[*]": cell_v, "T[*]": module_t, I: current}

sensors:
  cells:
    type: analog
    rate: 20 Hz
    count: 96
    signal: [{variable: cell_v}]
    noise: 1 mV
    adc: {bits: 13, range: [0 V, 5 V]}
  modules: {type: analog, rate: 20 Hz, count: 8, unit: degC, signal: [{variable: module_t}], noise: 0.1 K}
  shunt: {type: analog, rate: 100 Hz, unit: A, signal: [{variable: current}], noise: 0.2 A, adc: {bits: 16, range: 500 A}}

bridges:
  bus:
    protocol: can
    to: slcan:pty
    dbc: battery.dbc
    bitrate: 500 kbit/s
    send:
      Pack:
        <<: &protected {counter: Alive, checksum: {signal: Crc, kind: crc8_j1850}}
        every: 20 ms
        signals: {Current: shunt.values}
      Temperatures: {<<: *protected, every: 50 ms, signals: {Module*: modules.values}}
      Cells*: {<<: *protected, every: 50 ms, signals: {Cell*: cells.values}}
    receive: {Status.Contactor: contactor, Status.Reason: reason}

expect:
  - {name: stays closed, value: contactor, min: 1}
  - {name: carries the load, value: current, min: 15 A}
