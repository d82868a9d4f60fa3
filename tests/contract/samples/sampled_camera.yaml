type: camera
platform: car
width: 29
height: 19
lens: double_sphere
distortion: {xi: -0.2, alpha: 0.6}
readout: 3 ms
shutter: 2 ms
samples: 4
lighting: bounce
auto_exposure: {time_constant: 0.1 s}
vignetting: 0.3
full_well: 5000
