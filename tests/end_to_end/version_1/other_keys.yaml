# The keys that exclude those of every_key.yaml.
world: {magnetic_field: {file: dipole.cof}}
sensors: {compass: {type: magnetometer, rate: 10}}
