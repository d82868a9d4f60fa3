# A sender repeats itself.
extends: ../rig.yaml
faults: [{name: fault, message: Pack, kind: stuck_counter, from: 0.5 s}]
expect:
  - {name: closed before it, value: contactor, min: 1, until: 0.5 s}
  - {name: opens, value: contactor, max: 0, after: fault, within: 0.8 s, until: 1.5 s}
  - {name: names the reason, value: reason, equals: 8, from: 1.5 s} # stuck counter
  - {name: no current, value: current, equals: 0 A, from: 1.5 s}
