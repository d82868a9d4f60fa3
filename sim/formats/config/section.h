#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/core/sample_clock.h"
#include "models/core/vector.h"
#include "sim/formats/config/reader.h"
#include "sim/formats/config/setting.h"

namespace hilsense {

/// One map of a rate file. Each getter declares a setting and gives its value. A bad value is
/// recorded and replaced by the default, so that reading goes on and finds every error at once.
/// Read every setting unconditionally: one that is skipped is missing from the reference.
class Section {
 public:
  /// One of the forms that a value can take, as in `{sine: {...}}`. `read` gets the map around it.
  struct Alternative {
    std::string name;
    std::function<void(Section&)> read;
  };

  Section(Reader& reader, const Node* node, std::string path, const Location& around);

  // Values

  double number(const Setting& setting, double fallback);
  std::optional<double> optional_number(const Setting& setting);
  double required_number(const Setting& setting);
  std::uint64_t whole_number(const Setting& setting, std::uint64_t fallback);
  std::int64_t duration_ns(const Setting& setting, std::int64_t fallback);
  std::optional<std::int64_t> optional_duration_ns(const Setting& setting);
  std::optional<Rate> rate(const Setting& setting);
  bool flag(const Setting& setting, bool fallback);
  std::optional<std::string> text(const Setting& setting);
  /// Relative to the file that names it.
  std::optional<std::filesystem::path> file(const Setting& setting);
  /// An index into `names`, matched in any letter case.
  std::optional<std::size_t> choice(const Setting& setting, const std::vector<std::string>& names,
                                    std::optional<std::size_t> fallback);
  /// [x, y, z]
  Vec3 vector(const Setting& setting, Vec3 fallback = {});
  /// One value for all the axes, or a list of one for each; zero by default.
  std::vector<double> per_axis(const Setting& setting, std::size_t axes);
  Vec3 per_axis(const Setting& setting);
  /// A list of any length.
  std::vector<double> numbers(const Setting& setting);
  /// Three rows of three, or the diagonal as in `per_axis`.
  Mat3 matrix(const Setting& setting, Vec3 fallback_diagonal = {});
  /// Text of a form of its own. `parse` throws InputError, or gives the value as `check` shows it.
  void custom(const Setting& setting, const std::string& fallback,
              const std::function<std::string(const Node&)>& parse);

  /// The same for one value or a list of them, calling `parse` for each.
  void custom_list(const Setting& setting, const std::string& fallback,
                   const std::function<std::string(const Node&)>& parse);
  /// The same for a value of any shape.
  void read(const Setting& setting, const std::string& fallback,
            const std::function<std::string(const Node&)>& parse);
  /// The same for each entry of a map whose keys are the user's own.
  void entries(const Setting& setting, const std::function<std::string(const Node&)>& parse);
  /// Declares a setting whose value cannot be judged, because of an error in another.
  void ignore(const Setting& setting) { declare(setting, ""); }

  // Nested maps

  Section child(const Setting& setting);
  /// A map in which nothing is given.
  Section defaults() const { return {*reader_, nullptr, scope_->path, scope_->location}; }
  /// A list of maps. A lone map counts as a list of one.
  std::vector<Section> items(const Setting& setting);
  /// A map from the user's own names to maps.
  std::vector<Section> named(const Setting& setting);
  /// Reads this map, which must hold exactly one of the alternatives.
  void one_of(const std::vector<Alternative>& alternatives);

  /// From now on, reads what this map lacks from `preset`.
  void inherit(Node preset);

  // Rules across settings

  bool given() const { return scope_->node != nullptr; }
  const Node* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  bool has_scalar(std::string_view key) const;
  /// Call it after the getter.
  void require(std::string_view key);
  /// An error if `key` is given although it would be ignored.
  void only_with(std::string_view key, bool has_effect, std::string_view needed);
  /// Of two ways to say one thing, whether `key` is the one in force. Either may override the other
  /// from a preset; giving both side by side is an error.
  bool prefers(std::string_view key, std::string_view other);
  /// An empty key means the section itself.
  void error(std::string_view key, const std::string& cause);
  void warn(std::string_view key, const std::string& cause);
  void note(const std::string& assumption);
  /// Gives up on this map after an error: its other keys cannot be judged.
  void abandon() { scope_->accepts_any_key = true; }
  /// Ends the reading, where this map takes the file past a limit that each further one would too.
  [[noreturn]] void give_up(const std::string& excess) const;
  /// Runs `work`, recording an InputError from it as an error at `key`.
  void guard(std::string_view key, const std::function<void()>& work);

  /// Of the section itself, if the key is not given.
  const Location& location_of(std::string_view key) const;
  std::string name() const { return scope_->node != nullptr ? scope_->node->key : "<name>"; }
  bool documenting() const { return reader_->mode_ == Reader::Mode::document; }

 private:
  std::string path_of(std::string_view key) const;
  Declaration& declare(const Setting& setting, const std::string& fallback);

  Reader* reader_;
  Reader::Scope* scope_;
};

}  // namespace hilsense
