#pragma once

#include "models/airspeed.h"
#include "models/analog.h"
#include "models/barometer.h"
#include "models/camera.h"
#include "models/core/contract.h"
#include "models/encoder.h"
#include "models/gnss.h"
#include "models/imu.h"
#include "models/lidar.h"
#include "models/magnetometer.h"
#include "models/mean_imu.h"
#include "models/optical_flow.h"
#include "models/radar.h"
#include "models/range.h"
#include "models/sampled_camera.h"
#include "models/satellite_gnss.h"
#include "models/truth.h"
#include "models/variable_probe.h"

namespace hilsense {

/// Kernels, rate-file types, the settings reference and the contract tests all come from this list.
using AllModels = ModelList<Imu, Analog, SatelliteGnss, Magnetometer, Barometer, Airspeed, Encoder,
                            Truth, RangeFinder, OpticalFlow, Lidar, Radar, SampledCamera, MeanImu,
                            VariableProbe, Camera, Gnss>;

}  // namespace hilsense
