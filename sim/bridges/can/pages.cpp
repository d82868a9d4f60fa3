#include "sim/bridges/can/pages.h"

#include <set>

#include "sim/base/errors.h"
#include "sim/bridges/can/signal_coding.h"

namespace hilsense::bridges::can {
namespace {

/// The raw value of each multiplexer that matters.
using Choice = std::map<const dbc::Signal*, std::uint64_t>;

/// Adds what selects the signal, unless the choice rules it out.
bool select(const dbc::Signal& signal, const dbc::Message& message, Choice& choice) {
  Choice wider = choice;
  for (const dbc::Signal* next = &signal; next->multiplexer;) {
    const dbc::Signal* multiplexer = &message.signals[*next->multiplexer];
    const std::uint64_t raw = wider.try_emplace(multiplexer, next->ranges[0].first).first->second;
    if (std::ranges::none_of(
            next->ranges, [raw](auto range) { return range.first <= raw && raw <= range.second; }))
      return false;
    next = multiplexer;
  }
  choice = std::move(wider);
  return true;
}

std::vector<Choice> choices_of(const SentMessage& sent, const Catalog& catalog) {
  Choice fixed;
  for (const SentMessage::Source& source : sent.sources) {
    if (!source.signal->is_multiplexer) continue;
    if (source.element)
      throw InputError(
          catalog.remark({sent.message, source.signal},
                         "the bridge sets a multiplexer; give a number, or leave it out"));
    fixed[source.signal] = raw_of(source.to_signal(0), *source.signal);
  }
  std::vector<Choice> choices{fixed};
  for (const SentMessage::Source& source : sent.sources) {
    const auto takes = [&](Choice& choice) {
      return select(*source.signal, *sent.message, choice);
    };
    if (std::ranges::none_of(choices, takes) && !takes(choices.emplace_back(fixed)))
      throw InputError(catalog.remark({sent.message, source.signal},
                                      "the number given for its multiplexer leaves it out"));
  }
  std::ranges::sort(choices);
  return choices;
}

void check_apart(const std::set<const dbc::Signal*>& written, const dbc::Message& message,
                 const Catalog& catalog) {
  std::bitset<512> taken;
  for (const dbc::Signal* signal : written) {
    const auto overlaps = [&](const dbc::Signal* other) {
      return (bits_of(*other) & bits_of(*signal)).any();
    };
    if ((taken & bits_of(*signal)).any())
      throw InputError(catalog.remark(
          {&message, signal}, "it overlaps " + (*std::ranges::find_if(written, overlaps))->name));
    taken |= bits_of(*signal);
  }
}

}  // namespace

std::vector<SentMessage::Page> lay_out_pages(const SentMessage& sent, const Bitrates& bitrates,
                                             const Catalog& catalog, Section& section) {
  const dbc::Message& message = *sent.message;
  Frame empty{message.id, message.is_extended, message.is_fd,
              message.is_fd && message.switches_rate && bitrates.data > 0,
              static_cast<std::uint8_t>(message.bytes)};
  empty.bytes = lengths.at(empty.length_code());
  std::vector<const dbc::Signal*> sound;
  for (const dbc::Signal& signal : message.signals) {
    const std::optional<std::string> problem = problem_with(signal, message);
    if (problem)
      section.warn("", catalog.remark({&message, &signal}, *problem + ", so it is left out"));
    if (!problem) sound.push_back(&signal);
    if (!problem && signal.is_multiplexer && !signal.multiplexer)
      put_raw(empty.data, signal, start_raw_of(signal));
  }

  std::vector<SentMessage::Page> pages;
  for (const Choice& choice : choices_of(sent, catalog)) {
    SentMessage::Page& page = pages.emplace_back(SentMessage::Page{empty});
    Data& data = page.frame.data;
    std::set<const dbc::Signal*> written;
    const auto choose = [&] {
      for (const auto& [multiplexer, raw] : choice)
        put_raw(data, **written.insert(multiplexer).first, raw);
    };
    choose();
    const Data chosen = data;
    for (const dbc::Signal* signal : sound) {
      if (!signal->is_multiplexer && is_present(*signal, message, chosen))
        put_raw(data, *signal, start_raw_of(*signal));
    }
    choose();  // again, in case an unused signal overlaps one
    for (std::size_t i = 0; i < sent.sources.size(); ++i) {
      if (!is_present(*sent.sources[i].signal, message, chosen)) continue;
      page.sources.push_back(i);
      written.insert(sent.sources[i].signal);
    }
    for (const dbc::Signal* signal : {sent.counter, sent.checksum_signal}) {
      if (signal != nullptr && is_present(*signal, message, chosen) &&
          !written.insert(signal).second)
        throw InputError(catalog.remark({&message, signal}, "it is given twice"));
    }
    check_apart(written, message, catalog);
  }
  return pages;
}

}  // namespace hilsense::bridges::can
