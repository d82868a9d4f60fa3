# The charger pushes far too hard.
extends: ../rig.yaml
faults: [{name: fault, variable: demand, kind: stuck, value: -300 A, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 5, from: 1.5 s} # overcurrent
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
