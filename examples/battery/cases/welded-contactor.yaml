# The contactor does not follow its command, which the controller must notice by the current.
extends: ../rig.yaml
faults:
  - {variable: contactor, kind: stuck, from: 0.2 s}
  - {name: fault, variable: 'cell_v[17]', kind: offset, value: 0.7 V, from: 0.5 s}
expect:
  - {name: the current goes on, value: current, min: 15 A}
  - {name: reports the weld, value: reason, equals: 10, after: fault, within: 1.2 s}
