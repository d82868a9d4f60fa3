#include "sim/formats/paths/pose_columns.h"

#include <algorithm>
#include <climits>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/columns.h"
#include "sim/formats/tables/time_title.h"

namespace hilsense {
namespace {

using Format = TrackOptions::Format;
using Role = PoseColumns::Role;

constexpr int stated_doubt = -1;

bool is_height(Role role) {
  return role == Role::z || role == Role::down || role == Role::altitude;
}
bool is_attitude(Role role) { return role >= Role::qx && role <= Role::heading; }

Format format_by_width(const TableFile& table) {
  constexpr std::size_t euroc_width = 17;
  const std::size_t width = table.width();
  if (width == 12 || width == 13 || width == 16) return Format::kitti;
  if (width == euroc_width) return Format::euroc;
  if (width != 8) {
    throw table.error(
        0,
        fmt::format("it is not clear what its {} columns hold; give them titles such as time, x, "
                    "y and z, or set 'columns'",
                    width));
  }
  // Both orders of the quaternion are common after a stamp in nanoseconds.
  if (to_number(table.cell(0, 0)).value_or(0) > 1e17)
    throw table.error(0, "its quaternions may have w first or last; set 'format' to euroc or tum");
  return Format::tum;
}

/// AirSim and PX4 write north, east, down, and radians, under titles of their own.
bool has_titles_of_ned(const std::vector<std::string>& titles) {
  const auto has = [&](const char* title) { return std::ranges::count(titles, title) > 0; };
  return (has("TimeStamp") && has("POS_X") && has("Q_W")) || has("xy_valid") ||
         (has("timestamp") && has("q[0]") && (has("position[0]") || has("x")));
}

/// Some exports of ROS messages put an empty column, such as "position", before each x, y and z.
std::vector<std::string> with_groups(const TableFile& table) {
  std::vector<std::string> titles = table.titles();
  std::string group;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    if (is_among(titles[i], "x y z w")) {
      titles[i] = group + titles[i];
    } else {
      const bool is_group =
          !table.first_filled(i) &&
          is_among(titles[i], "position translation orientation rotation linear angular");
      group = is_group ? titles[i] + "." : "";
    }
  }
  return titles;
}

/// A model radio writes "47.1 8.2" under one title.
std::optional<std::size_t> column_of_pairs(const TableFile& table) {
  for (std::size_t i = 0; i < table.titles().size(); ++i) {
    const std::optional<std::size_t> row = table.first_filled(i);
    if (row && is_among(ColumnTitle(table.title(i)).name, "gps latlon latlng latlong") &&
        words_of(table.cell(*row, i), " ,").size() == 2)
      return i;
  }
  return std::nullopt;
}

}  // namespace

PoseColumns::PoseColumns(const TableFile& table, const TrackOptions& options) : table_(table) {
  const bool has_stated_titles = !options.table.dialect.titles.empty();
  if (options.format != Format::csv && !has_stated_titles) format = options.format;
  if (!format) find_candidates(with_groups(table));
  // A comment with as many words as there are columns passes for a header.
  const auto is_plain = [](const Column& column) { return column.doubt <= PoseTitle::plain; };
  if (!options.format && options.columns.empty() && std::ranges::none_of(candidates_, is_plain) &&
      best(Role::y) == nullptr && best(Role::latitude) == nullptr &&
      (table.titles().empty() || table.shape().are_titles_a_comment))
    format = format_by_width(table);
  if (format) take_format();
  if (!format || options.table.time.column) time = find_time_column(table, options.table.time);
  take_stated(options.columns);
  if (!has(Role::matrix)) choose_position();
  const std::string owner =
      has(Role::matrix) ? "" : (*this)[is_on_map() ? Role::latitude : Role::x].owner;
  if (options.needs_attitude) choose_attitude(owner);
  take(best(Role::track));
  is_ned = has(Role::down) ||
           (has(Role::x) && ((*this)[Role::x].says_ned || has_titles_of_ned(table.titles())));
  for (auto& [role, column] : by_role_) {
    if (role >= Role::roll && role <= Role::heading && column.unit.empty() &&
        has_titles_of_ned(table.titles()))
      column.unit = "rad";
  }
  warn_of_unused(options);
  describe();
}

void PoseColumns::find_candidates(const std::vector<std::string>& titles) {
  candidates_.clear();
  const bool has_psi = std::ranges::any_of(titles, [](const std::string& title) {
    return has_word_among(title_words(ColumnTitle(title).label), "psi");
  });
  for (std::size_t i = 0; i < titles.size(); ++i) {
    std::optional<PoseTitle> meaning = PoseTitle::of(titles[i]);
    if (!meaning) continue;
    const std::optional<std::size_t> row = table_.first_filled(i);
    const bool may_be_text = meaning->role == Role::latitude || meaning->role == Role::longitude;
    if (meaning->doubt > PoseTitle::plain && (!row || (table_.is_text(*row, i) && !may_be_text)))
      continue;
    if (has_psi && has_word_among(title_words(titles[i]), "theta")) meaning->role = Role::pitch;
    candidates_.push_back({*meaning, i, titles[i]});
  }
  if (const auto pairs = best(Role::latitude) == nullptr ? column_of_pairs(table_) : std::nullopt) {
    for (const Role role : {Role::latitude, Role::longitude})
      candidates_.push_back({{role, PoseTitle::plain + 1}, *pairs, table_.title(*pairs)});
  }
}

void PoseColumns::take_stated(const std::map<std::string, std::string>& columns) {
  for (const auto& [key, wanted] : columns) {
    std::optional<PoseTitle> meaning = PoseTitle::of(key);
    if (!meaning || meaning->doubt > PoseTitle::plain) {
      throw InputError(
          fmt::format("'columns' has {}, which is no part of a pose such as x, lat, alt, "
                      "qw or yaw; the time has 'time_column'",
                      in_quotes(key)));
    }
    const Role role = meaning->role;
    stated_.push_back(role);
    const std::size_t index = wanted == "none" ? npos : find_column(table_, wanted, "columns");
    std::erase_if(candidates_, [&](const Column& column) {
      return column.doubt != stated_doubt && (column.role == role || column.index == index ||
                                              (is_height(role) && is_height(column.role)));
    });
    if (index == npos) continue;
    meaning->doubt = stated_doubt;
    if (meaning->unit.empty()) meaning->unit = PoseTitle::unit_in(table_.title(index), role);
    candidates_.push_back({*meaning, index, table_.titles().empty() ? key : table_.title(index)});
  }
}

void PoseColumns::take_format() {
  const std::size_t needed = format == Format::kitti ? 12 : 8;
  if (table_.width() < needed)
    throw table_.error(
        0, fmt::format("it has {} columns, and this 'format' needs {}", table_.width(), needed));
  if (format != Format::kitti || table_.width() == 13) time = TimeColumn{0};
  if (format == Format::kitti) {
    candidates_.clear();
    by_role_[Role::matrix] = {{Role::matrix}, time ? 1U : 0U, ""};
  } else if (format == Format::tum) {
    find_candidates({"time", "x", "y", "z", "qx", "qy", "qz", "qw"});
  } else {
    find_candidates({"time", "x", "y", "z", "qw", "qx", "qy", "qz"});
  }
}

const PoseColumns::Column* PoseColumns::best(Role role, const std::string* owner) const {
  const Column* found = nullptr;
  for (const Column& column : candidates_) {
    if (column.role != role ||
        (owner != nullptr && !column.owner.empty() && column.owner != *owner))
      continue;
    if (found == nullptr || column.doubt < found->doubt) found = &column;
  }
  return found;
}

void PoseColumns::take(const Column* column) {
  if (column == nullptr) return;
  by_role_[column->role] = *column;
  for (const Column& other : candidates_) {
    if (other.role != column->role || other.doubt != column->doubt || other.index <= column->index)
      continue;
    const std::string cause = fmt::format(
        "{}: columns {}, {}, and {}, {}, say the same thing; choose with 'columns'", table_.name(),
        column->index + 1, in_quotes(column->title), other.index + 1, in_quotes(other.title));
    if (column->role != Role::altitude && !is_attitude(column->role)) throw InputError(cause);
    return raise_warning(cause + ", or the first is used");
  }
}

void PoseColumns::choose_position() {
  const auto doubt_of = [this](Role a, Role b) {
    const Column* first = best(a);
    const Column* other = best(b);
    return first != nullptr && other != nullptr && first->owner == other->owner
               ? std::max(first->doubt, other->doubt)
               : INT_MAX;
  };
  const int local = doubt_of(Role::x, Role::y);
  const int on_map = doubt_of(Role::latitude, Role::longitude);
  if (std::min(local, on_map) == INT_MAX) {
    throw refusal(
        "a position needs columns x and y, east and north, or latitude and longitude; "
        "retitle them, or set 'columns'");
  }
  const Column* first = best(local <= on_map ? Role::x : Role::latitude);
  take(first);
  take(best(local <= on_map ? Role::y : Role::longitude));
  const Column* z = best(Role::z, &first->owner);
  const Column* down = best(Role::down, &first->owner);
  const Column* altitude = best(Role::altitude, &first->owner);
  if (is_on_map()) {
    take(altitude != nullptr &&
                 (z == nullptr || altitude->doubt <= 5 || altitude->doubt <= z->doubt)
             ? altitude
             : z);
  } else if (z != nullptr && down != nullptr && z->doubt == down->doubt) {
    throw refusal("give either z or down, or choose with 'columns'");
  } else {
    take(down != nullptr && (z == nullptr || down->doubt < z->doubt) ? down
         : z != nullptr                                              ? z
                                                                     : altitude);
  }
}

void PoseColumns::choose_attitude(const std::string& owner) {
  std::vector<const Column*> quaternion;
  for (const Role role : {Role::qx, Role::qy, Role::qz, Role::qw}) {
    if (const Column* column = best(role, &owner)) quaternion.push_back(column);
  }
  const Column* yaw = best(Role::yaw, &owner);
  const Column* heading = best(Role::heading, &owner);
  if (yaw == nullptr || (heading != nullptr && heading->doubt < yaw->doubt)) yaw = heading;
  if (quaternion.size() == 4 && (yaw == nullptr || quaternion[0]->doubt <= yaw->doubt)) {
    for (const Column* column : quaternion) take(column);
  } else if (yaw != nullptr) {
    for (const Column* column : {best(Role::roll, &owner), best(Role::pitch, &owner), yaw})
      take(column);
  } else if (!quaternion.empty() && quaternion[0]->doubt <= 0 &&
             std::ranges::none_of(stated_, is_attitude)) {
    throw refusal(
        "a quaternion needs all of qx, qy, qz and qw; set 'columns', or 'attitude' to do without");
  }
}

std::optional<PoseColumns::Role> PoseColumns::height() const {
  for (const Role role : {Role::down, Role::z, Role::altitude}) {
    if (has(role)) return role;
  }
  return std::nullopt;
}

std::optional<double> PoseColumns::scale_of(Role role, const std::optional<std::string>& stated,
                                            const std::string& si_unit) const {
  const Column& column = (*this)[role];
  if (!stated && column.unit.empty()) return std::nullopt;
  if (const auto found = try_conversion(stated.value_or(column.unit), si_unit))
    return static_cast<double>(found->scale);
  throw InputError(fmt::format("{}: column {} must be in {} or another unit of its kind; set '{}'",
                               table_.name(), in_quotes(column.title), si_unit,
                               si_unit == "m" ? "length_unit" : "angle_unit"));
}

void PoseColumns::warn_of_unused(const TrackOptions& options) const {
  const auto warn = [&](const std::string& title, const char* kind, const char* key) {
    raise_warning(fmt::format("{}: column {} looks like {}, but is not used; choose with '{}'",
                              table_.name(), in_quotes(title), kind, key));
  };
  const auto check = [&](auto is_of_kind, const char* kind) {
    const auto unused = std::ranges::find_if(candidates_, is_of_kind, &Column::role);
    if (unused != candidates_.end() && std::ranges::none_of(stated_, is_of_kind) &&
        std::ranges::none_of(by_role_, is_of_kind, [](const auto& entry) { return entry.first; }))
      warn(unused->title, kind, "columns");
  };
  check(is_height, "a height");
  if (options.needs_attitude) check(is_attitude, "an attitude");
  if (std::ranges::count(stated_, Role::x) == 0)
    check([](Role role) { return role == Role::latitude; }, "the position");
  const auto clock = std::ranges::find_if(
      table_.titles(), [](const std::string& title) { return TimeTitle::of(title).has_value(); });
  if (!time && !format && !options.table.time.column && !options.times &&
      clock != table_.titles().end())
    warn(*clock, "a time", "time_column");
}

void PoseColumns::describe() {
  constexpr std::size_t most_listed = 30;
  std::vector<std::string> used;
  std::vector<std::string> ignored;
  for (std::size_t i = 0; i < table_.width(); ++i) {
    const auto column =
        std::ranges::find(by_role_, i, [](const auto& entry) { return entry.second.index; });
    const std::string title = format ? "" : printable(table_.title(i));
    if (column != by_role_.end()) {
      used.push_back(printable(column->second.title));
    } else if (time && time->uses(i)) {
      used.push_back(title.empty() ? "time" : title);
    } else if (!title.empty() && ignored.size() <= most_listed) {
      ignored.push_back(ignored.size() < most_listed ? title : "and more");
    }
  }
  description = format == Format::tum ? "TUM, " : format == Format::euroc ? "EuRoC, " : "";
  description += "columns " + joined(used, ", ") +
                 (ignored.empty() ? "" : " (not used: " + joined(ignored, ", ") + ")");
  if (format == Format::kitti) description = "KITTI, 3 x 4 poses by rows";
}

InputError PoseColumns::refusal(const std::string& cause) const {
  return InputError(fmt::format("{}: {}; its titles are {}", table_.name(), cause,
                                in_quotes(joined(table_.titles(), ", "))));
}

}  // namespace hilsense
