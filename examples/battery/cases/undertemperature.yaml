# A thermistor is open, and reads far too cold.
extends: ../rig.yaml
faults: [{name: fault, sensor: modules, instances: [1], kind: stuck, value: -45 degC, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 4, from: 1.5 s} # undertemperature
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
