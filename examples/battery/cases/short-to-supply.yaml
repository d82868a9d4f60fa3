# A sense wire touches the supply, and the converter saturates.
extends: ../rig.yaml
faults: [{name: fault, sensor: cells, instances: [40], kind: stuck, value: 12 V, before_adc: true, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 1, from: 1.5 s} # overvoltage
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
