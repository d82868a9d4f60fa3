// Which column of a table holds which part of a pose.
#pragma once

#include <map>

#include "sim/formats/paths/pose_title.h"
#include "sim/formats/paths/track.h"
#include "sim/formats/tables/time_column.h"

namespace hilsense {

class PoseColumns {
 public:
  using Role = PoseTitle::Role;

  struct Column : PoseTitle {
    std::size_t index;
    std::string title;
  };

  /// From the user's `columns` or `format`, or else the header, or else the number of columns.
  /// Warns of a column that looks like a time, a height or an attitude and goes unused.
  PoseColumns(const TableFile& table, const TrackOptions& options);

  bool has(Role role) const { return by_role_.contains(role); }
  /// `matrix` is the first of the twelve of a 3 x 4 pose.
  const Column& operator[](Role role) const { return by_role_.at(role); }
  bool is_on_map() const { return has(Role::latitude); }
  /// The column of the position's height, if there is one.
  std::optional<Role> height() const;
  /// The size of a column's unit: the user's, or else its title's. Nothing if neither gives one.
  std::optional<double> scale_of(Role role, const std::optional<std::string>& stated,
                                 const std::string& si_unit) const;

  std::optional<TrackOptions::Format> format;  // unless titles tell
  std::optional<TimeColumn> time;
  bool is_ned = false;  // by its titles
  std::string description;

 private:
  void find_candidates(const std::vector<std::string>& titles);
  void take_stated(const std::map<std::string, std::string>& columns);
  void take_format();
  void choose_position();
  void choose_attitude(const std::string& owner);
  /// The least doubtful column for a role. With `owner`, only one that has that owner or none.
  const Column* best(Role role, const std::string* owner = nullptr) const;
  void take(const Column* column);
  void warn_of_unused(const TrackOptions& options) const;
  void describe();
  InputError refusal(const std::string& cause) const;

  const TableFile& table_;
  std::vector<Column> candidates_;
  std::map<Role, Column> by_role_;
  std::vector<Role> stated_;
};

}  // namespace hilsense
