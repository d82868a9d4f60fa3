type: truth
platform: car
mount: {position: [1, 2, 3], rpy: [0, 20 deg, 0]}
