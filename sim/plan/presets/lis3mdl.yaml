# ST LIS3MDL, a magnetometer of drone GNSS modules, at its narrowest range and in its quietest mode
# Source: the datasheet's typical figures, quoted second-hand.
# It is taken to be calibrated. For one that is not, set hard_iron and soft_iron.
type: magnetometer
noise: [0.32 uT, 0.32 uT, 0.41 uT]
range: 400 uT
resolution: 14.616 nT   # 6,842 counts to the gauss
