#include "sim/formats/html/plot.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/base/text/format.h"

namespace hilsense {
namespace {

constexpr double plot_width = 560;
constexpr double plot_height = 340;
constexpr double left_edge = 78;
constexpr double right_edge = plot_width - 28;
constexpr double top = 54;
constexpr double bottom = plot_height - 46;

/// Maps an axis's values to pixels, its ends rounded outward to ticks.
class Scale {
 public:
  Scale(const Plot& plot, const Plot::Axis& axis, double Series::Point::*coordinate, double from_px,
        double to_px)
      : is_logarithmic_(axis.is_logarithmic), from_px_(from_px), to_px_(to_px) {
    std::vector<double> values;
    for (const Series& series : plot.series) {
      for (const Series::Point& point : series.points)
        values.push_back(stretched(point.*coordinate));
    }
    if (values.empty()) return;
    const auto extremes = std::ranges::minmax(values);
    step_ = tick_step(
        std::max(extremes.max - extremes.min, is_logarithmic_ ? 0 : 1e-5 * std::abs(extremes.max)));
    first_tick_ = static_cast<int>(std::ceil(extremes.min / step_)) -
                  (is_logarithmic_ || extremes.min != 0 ? 1 : 0);
    last_tick_ = std::max(static_cast<int>(std::ceil(extremes.max / step_)), first_tick_ + 1);
  }

  double pixel(double value) const {
    return from_px_ + (to_px_ - from_px_) * (stretched(value) / step_ - first_tick_) /
                          (last_tick_ - first_tick_);
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int tick = first_tick_; tick <= last_tick_; ++tick)
      values.push_back(is_logarithmic_ ? std::pow(10, tick * step_) : tick * step_);
    return values;
  }

 private:
  double stretched(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

  double tick_step(double span) const {
    constexpr double most_ticks = 7;
    if (is_logarithmic_ || span == 0) return std::max(std::ceil(span / most_ticks), 1.0);
    const double decade = std::pow(10, std::floor(std::log10(span / most_ticks)));
    for (const double factor : {1, 2, 5}) {
      if (span <= most_ticks * factor * decade) return factor * decade;
    }
    return 10 * decade;
  }

  bool is_logarithmic_;
  double from_px_;
  double to_px_;
  double step_ = 1;
  int first_tick_ = 0;
  int last_tick_ = 1;
};

std::string text_at(double x, double y, std::string_view text, std::string_view attributes) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     escape_markup(text));
}

std::string grid(const Plot& plot, const Scale& x, const Scale& y) {
  constexpr std::string_view centred = R"(text-anchor="middle")";
  std::string lines;
  std::string labels;
  for (const double tick : x.ticks()) {
    lines += fmt::format("M{:.1f} {}V{}", x.pixel(tick), top, bottom);
    labels += text_at(x.pixel(tick), bottom + 17, plot.x.label(tick), centred);
  }
  for (const double tick : y.ticks()) {
    lines += fmt::format("M{} {:.1f}H{}", left_edge, y.pixel(tick), right_edge);
    labels += text_at(left_edge - 6, y.pixel(tick) + 4, plot.y.label(tick), R"(text-anchor="end")");
  }
  labels += text_at((left_edge + right_edge) / 2, plot_height - 8, plot.x.name, centred);
  labels += text_at(-(top + bottom) / 2, 13, plot.y.name,
                    R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  return fmt::format("<path d=\"{}\" stroke=\"#dde2e8\"/>\n{}", lines, labels);
}

std::string draw(const Series& series, const std::string& colour, const Scale& x, const Scale& y) {
  std::string path;
  for (std::size_t i = 0; i < series.points.size(); ++i) {
    const double px = x.pixel(series.points[i].x);
    const double py = y.pixel(series.points[i].y);
    if (series.style == Series::Style::bars) {
      path += i % 2 == 0 ? fmt::format("M{:.1f} {}V{:.1f}", px, bottom, py)
                         : fmt::format("H{:.1f}V{}", px, bottom);
    } else if (series.style == Series::Style::dots) {
      path += fmt::format("M{:.1f} {:.1f}h0", px, py);
    } else {
      path += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', px, py);
    }
  }
  std::string look = R"(fill="none" stroke-width="1.4")";
  if (series.style == Series::Style::dashes) look += R"( stroke-dasharray="6 4")";
  if (series.style == Series::Style::dots) look = R"(stroke-width="6" stroke-linecap="round")";
  if (series.style == Series::Style::bars)
    look = fmt::format(R"(fill="{}" fill-opacity=".35" stroke-width=".6")", colour);
  return fmt::format("<path d=\"{}\" stroke=\"{}\" {}/>\n", path, colour, look);
}

}  // namespace

std::string to_svg(const Plot& plot) {
  constexpr double letter_width = 7;
  const Scale x(plot, plot.x, &Series::Point::x, left_edge, right_edge);
  const Scale y(plot, plot.y, &Series::Point::y, bottom, top);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="12" fill="#1c2430">)"
      "\n<title>{2}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
      plot_width, plot_height, escape_markup(plot.title));
  svg +=
      text_at(left_edge, 18, plot.title, R"(font-size="14" font-weight="bold")") + grid(plot, x, y);
  double legend_x = left_edge;
  for (const Series& series : plot.series) {
    if (series.points.empty()) continue;
    const std::string colour = fmt::format("#{:06x}", static_cast<unsigned>(series.colour));
    svg += draw(series, colour, x, y);
    if (series.name.empty()) continue;
    svg += text_at(legend_x, 40, "\u25A0 " + series.name, "fill=\"" + colour + "\"");
    legend_x += letter_width * static_cast<double>(series.name.size() + 4);
  }
  return svg + "</svg>\n";
}

}  // namespace hilsense
