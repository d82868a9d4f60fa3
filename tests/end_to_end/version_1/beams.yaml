lasers:
  - {laser_id: 0, vert_correction: -0.1}
  - {laser_id: 1, vert_correction: 0.1}
