world:
  sun: {brightness: 2, colour: [1, 0.9, 0.8]}
  lamps:
    - {position: [2, 0, 0.7], rpy: [0, 5 deg, 0], platform: car, brightness: 40, colour: [1, 1, 0.9],
       cone: 50 deg, soft_edge: 0.5, radius: 10 cm}
  scene:
    - {box: [1, 1, 1], position: [9, 0, 0], metallic: 1, roughness: 0.3, emissive: [1, 0, 0],
       emissive_strength: 2, alpha_cutoff: 0}
platforms: {car: {}}
sensors:
  raw:
    type: camera
    rate: 30
    output: bayer
    mosaic: grbg
    samples: 4
    shutter: 5 ms
    lighting: bounce
    vignetting: 0.3
    auto_exposure: {target: 0.2, time_constant: 0.5 s, min: 0.1, max: 50}
    lens: double_sphere
    distortion: {xi: -0.2, alpha: 0.6}
  depth:
    type: camera
    rate: 30
    output: depth
    stereo: {baseline: 5 cm, disparity_noise: 0.08, disparity_step: 0.03125}
  gnss:
    type: gnss
    rate: 10
    constellations: [gps]
    navigation: one.nav
    elevation_mask: 5 deg
    reflection_loss: 6
    raw: true
    ionosphere: false
    troposphere: false
    receiver_clock: {offset: 0.1 ms, drift: 0.5 ppm}
    measurements: {pseudorange_noise: 0.3 m, pseudorange_bias: 1 m, correlation_time: 600 s,
                   doppler_noise: 0.02 m/s, carrier_phase_noise: 2 mm}
