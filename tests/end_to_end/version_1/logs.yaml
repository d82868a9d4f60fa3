# The keys for what a log leaves open.
variables:
  logged: {file: logger.csv, column: level, value_unit: '%', skip_lines: 1, time_column: when, date_order: dmy}
platforms:
  logged:
    trajectory: {file: logger.csv, skip_lines: 1, time_column: when, date_order: dmy, coordinate_unit: ddmm,
                 columns: {alt: level}}
    truth_rate: 1
  bagged: {trajectory: {file: bag, format: mcap, topic: /odom}, truth_rate: 1}
sensors:
  played:
    type: analog
    rate: 10
    signal:
      - recording: {file: logger.csv, column: level, skip_lines: 1, time_column: when, date_order: dmy}
      - recording: {file: log.csv, time_unit: s, value_unit: mV}
