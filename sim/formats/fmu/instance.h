#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "sim/formats/fmu/model_description.h"

namespace hilsense::fmi {

/// Where in its archive an FMU keeps its library for this machine.
std::string library_path(const ModelDescription& model);

/// Some variables whose numbers are read or written together, one after another.
class Group {
 public:
  /// Gives the place of its first number. An array has `size` of them.
  std::size_t add(const Variable& variable, std::size_t size);
  std::size_t size() const { return size_; }

 private:
  friend class Instance;

  struct OfOneType {
    std::vector<std::uint32_t> references;
    std::vector<std::size_t> places;
  };

  std::map<Type, OfOneType> by_type_;
  std::map<std::pair<Type, std::uint32_t>, std::size_t> places_;  // aliases share theirs
  std::size_t size_ = 0;
};

/// A running FMU of either version. It loads the FMU's code into this process, and that may do
/// anything. A call that the FMU refuses throws, and its log goes to standard error.
class Instance {
 public:
  /// The folder holds the unpacked archive.
  Instance(const ModelDescription& model, const std::filesystem::path& folder,
           const std::string& name);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  /// Sets those that give the sizes of arrays, before any other.
  void configure(const Group& group, std::span<const double> values);
  void set(const Group& group, std::span<const double> values);
  void set(const Variable& variable, const std::string& text);
  void get(const Group& group, std::span<double> values);
  void enter_initialisation();
  void exit_initialisation();
  void step(double time_s, double step_s);

 private:
  /// fmi2CallbackFunctions
  struct Callbacks {
    void (*log)(void*, const char*, int, const char*, const char*, ...);
    void* (*allocate)(std::size_t, std::size_t);
    void (*free)(void*);
    void (*step_finished)(void*, int);
    void* environment;
  };

  /// Without its prefix, such as "DoStep".
  void* function(const std::string& name);
  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments);
  template <class Use>
  void with_type(Type type, Use use) const;
  template <class Number>
  void transfer(const std::string& name, const Group::OfOneType& part,
                std::vector<Number>& numbers);

  int version_;
  std::optional<double> tolerance_;
  void* library_;
  std::map<std::string, void*> functions_;
  Callbacks callbacks_{};
  void* instance_ = nullptr;
  bool is_running_ = false;
};

}  // namespace hilsense::fmi
