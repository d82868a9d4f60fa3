# A cell collapses.
extends: ../rig.yaml
faults: [{name: fault, variable: 'cell_v[0]', kind: drift, rate: -10 V/s, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 2, from: 1.5 s} # undervoltage
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
