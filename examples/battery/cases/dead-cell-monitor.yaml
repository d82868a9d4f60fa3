# No channel gives samples, so the cells' messages stop.
extends: ../rig.yaml
faults: [{name: fault, sensor: cells, kind: dropout, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 9, from: 1.5 s} # timeout
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
