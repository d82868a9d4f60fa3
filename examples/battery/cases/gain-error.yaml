# One module's converter has lost its reference.
extends: ../rig.yaml
faults: [{name: fault, sensor: cells, instances: [24-35], kind: scale, factor: 1.2, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 1, from: 1.5 s} # overvoltage
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
