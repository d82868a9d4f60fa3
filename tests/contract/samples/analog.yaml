type: analog
signal:
  - constant: 0.5
  - sine: {frequency: 13, amplitude: 1}
  - square: {frequency: 3, amplitude: 0.2}
  - chirp: {from: 1, to: 40, duration: 0.7 s, amplitude: 0.3}
  - chirp: {from: 30, to: 140, duration: 0.3 s, amplitude: 0.3}
  - step: {at: 0.5 s, amplitude: 1}
  - impacts: {frequency: 7, amplitude: 1, resonance: 60, decay: 30 ms}
  - {sine: {frequency: 9, amplitude: 1, modulation: {frequency: 2, depth: 0.5}}, from: 0.2, rise: 0.3}
  - impacts: {frequency: 11, jitter: 2%, amplitude: 1, resonance: 50, decay: 20 ms}
  - {white: {density: 1e-3}, until: 0.6}
  - white: {density: 1e-3}
  - pink: {density: 1e-2}
  - recording: {file: tests/contract/tracks.csv, rate: 11, loop: false}
  - recording: {file: tests/contract/tracks.csv, rate: 37, interpolation: sinc}
gain_spread: 2 %
phase_spread: 20 deg
noise_density: 1e-3
turn_on_bias: 0.01
random_walk: 1e-2
markov_bias: 0.01
correlation_time: 1 s
bandwidth: 90 Hz
adc: {bits: 24, range: 10}
