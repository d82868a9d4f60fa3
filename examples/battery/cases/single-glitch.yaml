# One bad sample is no reason to open.
extends: ../rig.yaml
faults: [{sensor: cells, instances: [3], kind: stuck, value: 0 V, from: 0.5 s, duration: 20 ms}]
