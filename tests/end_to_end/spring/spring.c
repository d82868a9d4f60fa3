// A mass on a spring, as an FMU of either version. It is compiled against the standard's own
// headers. From `trouble_at` on it does what `trouble` says.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { k, force, trouble, trouble_at, gain, is_on, x, v, steps, is_high, zero, count };
enum { fails = 1, crashes, hangs, gives_nan, is_slow, exits };

static double* make(void) {
  double* own = calloc(count, sizeof *own);
  own[k] = 40, own[x] = 0.1, own[gain] = 1;
  return own;
}

static int step(double* own, double time, double span) {
  const int what = time >= own[trouble_at] ? (int)own[trouble] : 0;
  if (what == fails) return fputs("the solver diverged\n", stderr), 3;
  if (what == crashes) abort();
  if (what == exits) exit(0);
  if (what == hangs) pause();
  if (what == is_slow) usleep(30000);
  own[v] += span * (own[gain] * own[force] * own[is_on] - own[k] * own[x] - 0.3 * own[v]);
  own[x] = what == gives_nan ? NAN : own[x] + span * own[v];
  own[is_high] = own[x] > 0;
  ++own[steps];
  return 0;
}

#define EACH(action)                     \
  for (size_t i = 0; i < n; ++i) action; \
  return 0

#if VERSION == 2

#include "fmi2Functions.h"
#define ACCESS(Type)                                                                \
  fmi2Status fmi2Get##Type(fmi2Component c, const fmi2ValueReference r[], size_t n, \
                           fmi2##Type a[]) {                                        \
    EACH(a[i] = ((double*)c)[r[i]]);                                                \
  }                                                                                 \
  fmi2Status fmi2Set##Type(fmi2Component c, const fmi2ValueReference r[], size_t n, \
                           const fmi2##Type a[]) {                                  \
    EACH(((double*)c)[r[i]] = a[i]);                                                \
  }
ACCESS(Real)
ACCESS(Integer)
ACCESS(Boolean)

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions* callbacks, fmi2Boolean visible,
                              fmi2Boolean logs) {
  if (type != fmi2CoSimulation || guid[0] != 's' || access(resources + sizeof "file:/", R_OK) != 0)
    return NULL;
  callbacks->logger(callbacks->componentEnvironment, name, fmi2Warning, "", "%d greetings", 2);
  return make();
}
fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean a, fmi2Real b, fmi2Real start,
                               fmi2Boolean d, fmi2Real e) {
  return start == 0 ? 0 : 3;
}
fmi2Status fmi2EnterInitializationMode(fmi2Component c) { return 0; }
fmi2Status fmi2ExitInitializationMode(fmi2Component c) { return 0; }
fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real span, fmi2Boolean a) {
  return step(c, time, span);
}
fmi2Status fmi2Terminate(fmi2Component c) { return 0; }
void fmi2FreeInstance(fmi2Component c) { free(c); }

#else

#include "fmi3Functions.h"
#define ACCESS(Type)                                                                               \
  fmi3Status fmi3Get##Type(fmi3Instance c, const fmi3ValueReference r[], size_t n, fmi3##Type a[], \
                           size_t m) {                                                             \
    EACH(a[i] = ((double*)c)[r[i]]);                                                               \
  }                                                                                                \
  fmi3Status fmi3Set##Type(fmi3Instance c, const fmi3ValueReference r[], size_t n,                 \
                           const fmi3##Type a[], size_t m) {                                       \
    EACH(((double*)c)[r[i]] = a[i]);                                                               \
  }
ACCESS(Float64)
ACCESS(Int32)
ACCESS(Boolean)

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources,
                                         fmi3Boolean a, fmi3Boolean b, fmi3Boolean events,
                                         fmi3Boolean early, const fmi3ValueReference r[], size_t n,
                                         fmi3InstanceEnvironment environment,
                                         fmi3LogMessageCallback log,
                                         fmi3IntermediateUpdateCallback update) {
  if (events || early || token[0] != 's' || access(resources, R_OK) != 0) return NULL;
  log(environment, fmi3Warning, "", "2 greetings");
  return make();
}
fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean a, fmi3Float64 b,
                                       fmi3Float64 start, fmi3Boolean d, fmi3Float64 e) {
  return start == 0 ? 0 : 3;
}
fmi3Status fmi3ExitInitializationMode(fmi3Instance c) { return 0; }
fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 time, fmi3Float64 span, fmi3Boolean a,
                      fmi3Boolean* event, fmi3Boolean* end, fmi3Boolean* early,
                      fmi3Float64* reached) {
  *event = *end = *early = false;
  return step(c, *reached = time, span);
}
fmi3Status fmi3Terminate(fmi3Instance c) { return 0; }
void fmi3FreeInstance(fmi3Instance c) { free(c); }

#endif
