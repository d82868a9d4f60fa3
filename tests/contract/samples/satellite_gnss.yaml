preset: ublox-f9p
platform: table
mount: {position: [16, 0, 0]}
constellations: [gps, galileo]
raw: true
true_bias: true
measurements: {carrier_phase_noise: 2 mm}
second_antenna: {position: [1, 0, 0], noise: 5 mm}
