// The calls of the Functional Mock-up Interface, versions 2.0 and 3.0, for co-simulation.
#include "sim/formats/fmu/instance.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <limits>

#include <dlfcn.h>
#include <fmt/core.h>

#include "sim/base/text/strings.h"

namespace hilsense::fmi {
namespace {

constexpr int status_ok = 0;
constexpr int status_warning = 1;

// NOLINTNEXTLINE(cert-dcl50-cpp): FMI 2 asks for this form
void log_2(void* /*environment*/, const char* /*instance*/, int status, const char* /*category*/,
           const char* message, ...) {
  if (status == status_ok || message == nullptr) return;
  std::va_list arguments;
  va_start(arguments, message);
  static_cast<void>(std::vfprintf(stderr, message, arguments));  // NOLINT(*valist*)
  va_end(arguments);
  static_cast<void>(std::fputc('\n', stderr));
}

void log_3(void* /*environment*/, int status, const char* /*category*/, const char* message) {
  if (status != status_ok && message != nullptr) fmt::print(stderr, "{}\n", message);
}

template <class Number>
Number narrowed_to(double value) {
  using Limits = std::numeric_limits<Number>;
  if constexpr (std::is_integral_v<Number>) {
    return static_cast<Number>(
        std::clamp<long double>(std::round(value), Limits::lowest(), Limits::max()));
  } else {
    return static_cast<Number>(value);
  }
}

}  // namespace

std::string library_path(const ModelDescription& model) {
#if defined(__aarch64__)
  constexpr std::string_view platform = "aarch64-linux";
#else
  constexpr std::string_view platform = "x86_64-linux";
#endif
  return fmt::format("binaries/{}/{}.so", model.version == 2 ? "linux64" : platform,
                     model.identifier);
}

std::size_t Group::add(const Variable& variable, std::size_t size) {
  const auto [known, is_new] = places_.try_emplace({variable.type, variable.reference}, size_);
  if (!is_new) return known->second;
  OfOneType& part = by_type_[variable.type];
  part.references.push_back(variable.reference);
  for (std::size_t i = 0; i < size; ++i) part.places.push_back(size_++);
  return known->second;
}

void* Instance::function(const std::string& name) {
  void*& found = functions_[name];
  if (found == nullptr) found = dlsym(library_, fmt::format("fmi{}{}", version_, name).c_str());
  if (found != nullptr) return found;
  throw std::runtime_error(fmt::format("its library has no fmi{}{}", version_, name));
}

template <class... Arguments>
void Instance::call(const std::string& name, Arguments... arguments) {
  constexpr std::array statuses{"OK", "Warning", "Discard", "Error", "Fatal", "Pending"};
  const auto status = static_cast<unsigned>(
      reinterpret_cast<int (*)(void*, Arguments...)>(function(name))(instance_, arguments...));
  if (status <= status_warning) return;
  is_running_ = false;
  throw std::runtime_error(fmt::format("fmi{}{} gave the status {}", version_, name,
                                       status < statuses.size() ? statuses.at(status) : "?"));
}

Instance::Instance(const ModelDescription& model, const std::filesystem::path& folder,
                   const std::string& name)
    : version_(model.version),
      tolerance_(model.tolerance),
      library_(dlopen((folder / library_path(model)).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (library_ == nullptr) {
    throw std::runtime_error("its library cannot be loaded: " +
                             replaced(dlerror(), folder.string() + "/", ""));
  }
  const std::string resources = (folder / "resources").string();
  if (version_ == 2) {
    constexpr int co_simulation = 1;
    callbacks_ = {log_2, std::calloc, std::free, nullptr, nullptr};
    using Instantiate =
        void* (*)(const char*, int, const char*, const char*, const Callbacks*, int, int);
    const std::string uri = "file://" + replaced(replaced(resources, "%", "%25"), " ", "%20");
    instance_ = reinterpret_cast<Instantiate>(function("Instantiate"))(
        name.c_str(), co_simulation, model.token.c_str(), uri.c_str(), &callbacks_, 0, 0);
  } else {
    using Instantiate =
        void* (*)(const char*, const char*, const char*, bool, bool, bool, bool,
                  const std::uint32_t*, std::size_t, void*, decltype(&log_3), void*);
    instance_ = reinterpret_cast<Instantiate>(function("InstantiateCoSimulation"))(
        name.c_str(), model.token.c_str(), (resources + "/").c_str(), false, false, false, false,
        nullptr, 0, nullptr, log_3, nullptr);
  }
  if (instance_ == nullptr) throw std::runtime_error("it refused to be instantiated");
}

// The library stays loaded, since many cannot be unloaded safely.
Instance::~Instance() {
  try {
    if (is_running_) call("Terminate");
    reinterpret_cast<void (*)(void*)>(function("FreeInstance"))(instance_);
  } catch (const std::runtime_error&) {
    // The run has had all that it needs from it.
  }
}

/// Calls `use` with a number of that type, and with the type as the functions' names spell it.
template <class Use>
void Instance::with_type(Type type, Use use) const {
  if (version_ == 2) {
    if (type == Type::float64) return use(double{}, "Real");
    return use(int{}, type == Type::boolean ? "Boolean" : "Integer");
  }
  using Numbers = std::tuple<float, double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                             std::int32_t, std::uint32_t, std::int64_t, std::uint64_t,
                             std::uint8_t>;  // in the order of Type, with a byte for a bool
  int index = 0;
  const auto visit = [&](auto number) {
    if (static_cast<Type>(index++) == type) use(number, std::string(name_of(type)));
  };
  std::apply([&](auto... numbers) { (visit(numbers), ...); }, Numbers{});
}

template <class Number>
void Instance::transfer(const std::string& name, const Group::OfOneType& part,
                        std::vector<Number>& numbers) {
  if (version_ == 2)
    return call(name, part.references.data(), part.references.size(), numbers.data());
  call(name, part.references.data(), part.references.size(), numbers.data(), numbers.size());
}

void Instance::set(const Group& group, std::span<const double> values) {
  for (const auto& entry : group.by_type_) {
    with_type(entry.first, [&]<class Number>(Number /*zero*/, const std::string& spelled) {
      std::vector<Number> numbers;
      numbers.reserve(entry.second.places.size());
      for (const std::size_t place : entry.second.places) {
        numbers.push_back(entry.first == Type::boolean ? Number(values[place] != 0)
                                                       : narrowed_to<Number>(values[place]));
      }
      transfer("Set" + spelled, entry.second, numbers);
    });
  }
}

void Instance::get(const Group& group, std::span<double> values) {
  for (const auto& entry : group.by_type_) {
    with_type(entry.first, [&]<class Number>(Number /*zero*/, const std::string& spelled) {
      std::vector<Number> numbers(entry.second.places.size());
      transfer("Get" + spelled, entry.second, numbers);
      for (std::size_t i = 0; i < numbers.size(); ++i)
        values[entry.second.places[i]] = static_cast<double>(numbers[i]);
    });
  }
}

void Instance::set(const Variable& variable, const std::string& text) {
  std::vector texts{text.c_str()};
  transfer("SetString", {{variable.reference}, {}}, texts);
}

void Instance::configure(const Group& group, std::span<const double> values) {
  if (group.size() == 0) return;
  call("EnterConfigurationMode");
  set(group, values);
  call("ExitConfigurationMode");
}

void Instance::enter_initialisation() {
  const double tolerance = tolerance_.value_or(0);
  if (version_ == 3)
    return call("EnterInitializationMode", tolerance_.has_value(), tolerance, 0.0, false, 0.0);
  call("SetupExperiment", tolerance_ ? 1 : 0, tolerance, 0.0, 0, 0.0);
  call("EnterInitializationMode");
}

void Instance::exit_initialisation() {
  call("ExitInitializationMode");
  is_running_ = true;
}

void Instance::step(double time_s, double step_s) {
  if (version_ == 2) return call("DoStep", time_s, step_s, 1);
  bool needs_event = false;
  bool wants_end = false;
  bool is_early = false;
  double reached_s = 0;
  call("DoStep", time_s, step_s, true, &needs_event, &wants_end, &is_early, &reached_s);
  if (wants_end) throw std::runtime_error("it asked for the simulation to end");
}

}  // namespace hilsense::fmi
