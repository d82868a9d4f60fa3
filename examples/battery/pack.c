// A battery of 96 cells in series, as an FMU for FMI 3 co-simulation. Each cell is a source behind
// a resistance and one RC pair:
//
//   U = open_circuit(SOC) - R0 I - V        SOC' = -I / capacity        tau V' = R1 I - V
//
// Each module of twelve is one heat capacity, which its losses warm and the coolant cools.
// Left out: ageing, hysteresis, and resistances that depend on temperature.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { cells = 96, modules = 8 };
enum { ok = 0, error = 3 };

// In the order of the value references in modelDescription.xml.
typedef struct {
  double time, r0, capacity_ah, soc[cells], coolant, closed, demand;
  double voltage[cells], temperature[modules], current;
  double polarisation[cells];
} Pack;

static const size_t sizes[] = {1, 1, 1, cells, 1, 1, 1, cells, modules, 1};

static double* variable(Pack* pack, uint32_t reference) {
  double* place = &pack->time;
  for (uint32_t i = 0; i < reference; ++i) place += sizes[i];
  return place;
}

static double open_circuit(double soc) {
  return 3.4 + 0.7 * soc - 0.9 * exp(-25 * soc) + 0.1 * exp(20 * (soc - 1));
}

static void update_outputs(Pack* pack) {
  pack->current = pack->closed > 0.5 ? pack->demand : 0;
  for (int i = 0; i < cells; ++i)
    pack->voltage[i] =
        open_circuit(pack->soc[i]) - pack->r0 * pack->current - pack->polarisation[i];
}

void* fmi3InstantiateCoSimulation(void) {
  Pack* pack = calloc(1, sizeof *pack);
  if (pack == NULL) return NULL;
  *pack = (Pack){.r0 = 0.001, .capacity_ah = 60, .coolant = 298.15};
  for (int i = 0; i < cells; ++i) pack->soc[i] = 0.6;
  return pack;
}

int fmi3ExitInitializationMode(Pack* pack) {
  for (int i = 0; i < modules; ++i) pack->temperature[i] = pack->coolant;
  update_outputs(pack);
  return ok;
}

int fmi3DoStep(Pack* pack, double time, double step, bool keeps_no_state, bool* needs_event,
               bool* wants_end, bool* is_early, double* reached) {
  const double r1 = 0.0005, tau = 2, joules_per_kelvin = 12000, watts_per_kelvin = 20;
  (void)keeps_no_state;
  update_outputs(pack);
  const double current = pack->current;
  const double settled = -expm1(-step / tau);
  for (int i = 0; i < cells; ++i) {
    pack->soc[i] -= current * step / (3600 * pack->capacity_ah);
    pack->polarisation[i] += settled * (r1 * current - pack->polarisation[i]);
  }
  const double heat = current * current * (pack->r0 + r1) * cells / modules;
  for (int i = 0; i < modules; ++i) {
    const double cooling = watts_per_kelvin * (pack->temperature[i] - pack->coolant);
    pack->temperature[i] += step * (heat - cooling) / joules_per_kelvin;
  }
  update_outputs(pack);
  *needs_event = *wants_end = *is_early = false;
  *reached = pack->time = time + step;
  return ok;
}

static int transfer(Pack* pack, const uint32_t* references, size_t count, double* values,
                    bool is_set) {
  for (size_t i = 0; i < count; values += sizes[references[i++]]) {
    if (references[i] >= sizeof sizes / sizeof *sizes) return error;
    double* own = variable(pack, references[i]);
    memcpy(is_set ? own : values, is_set ? values : own, sizes[references[i]] * sizeof *own);
  }
  return ok;
}

int fmi3GetFloat64(Pack* pack, const uint32_t* references, size_t count, double* values) {
  return transfer(pack, references, count, values, false);
}
int fmi3SetFloat64(Pack* pack, const uint32_t* references, size_t count, double* values) {
  return transfer(pack, references, count, values, true);
}

const char* fmi3GetVersion(void) { return "3.0"; }
int fmi3EnterInitializationMode(void) { return ok; }
int fmi3Terminate(void) { return ok; }
void fmi3FreeInstance(Pack* pack) { free(pack); }

// The standard asks for every function to be there, even if it only refuses.
// clang-format off
#define NO(name) int fmi3##name(void) { return error; }
#define NO_TYPE(type) NO(Get##type) NO(Set##type)
NO_TYPE(Float32) NO_TYPE(Int8) NO_TYPE(UInt8) NO_TYPE(Int16) NO_TYPE(UInt16) NO_TYPE(Int32)
NO_TYPE(UInt32) NO_TYPE(Int64) NO_TYPE(UInt64) NO_TYPE(Boolean) NO_TYPE(String) NO_TYPE(Binary)
NO_TYPE(Clock)
NO(SetDebugLogging) NO(InstantiateModelExchange) NO(InstantiateScheduledExecution)
NO(EnterEventMode) NO(Reset) NO(GetNumberOfVariableDependencies) NO(GetVariableDependencies)
NO(GetFMUState) NO(SetFMUState) NO(FreeFMUState) NO(SerializedFMUStateSize) NO(SerializeFMUState)
NO(DeserializeFMUState) NO(GetDirectionalDerivative) NO(GetAdjointDerivative)
NO(EnterConfigurationMode) NO(ExitConfigurationMode) NO(GetIntervalDecimal) NO(GetIntervalFraction)
NO(GetShiftDecimal) NO(GetShiftFraction) NO(SetIntervalDecimal) NO(SetIntervalFraction)
NO(SetShiftDecimal) NO(SetShiftFraction) NO(EvaluateDiscreteStates) NO(UpdateDiscreteStates)
NO(EnterContinuousTimeMode) NO(CompletedIntegratorStep) NO(SetTime) NO(SetContinuousStates)
NO(GetContinuousStateDerivatives) NO(GetEventIndicators) NO(GetContinuousStates)
NO(GetNominalsOfContinuousStates) NO(GetNumberOfEventIndicators) NO(GetNumberOfContinuousStates)
NO(EnterStepMode) NO(GetOutputDerivatives) NO(ActivateModelPartition)
