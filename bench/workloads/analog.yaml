# Channels with a tone and noise, in frames of 10 ms. Cases set their count.
sensors:
  vibration:
    type: analog
    rate: 51.2 kHz
    block: 512
    signal:
      - sine: {frequency: 1 kHz, amplitude: 1}
      - white: {density: 10 uV/sqrt(Hz)}
    phase_spread: 180 deg
    adc: {bits: 16, range: 10}
