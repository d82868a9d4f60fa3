// MCAP files in memory, sound and otherwise.
#pragma once

#include "sim/process/scratch_folder.h"
#include "sim/record/format.h"
#include "sim/record/mcap/source.h"
#include "sim/record/mcap/writer.h"
#include "sim/text/files.h"

namespace hilsense::test {

/// The bytes of a finished file, whose messages `fill` adds to the writer.
template <class Fill>
std::string mcap_file(const mcap::Catalog& catalog, mcap::Compression compression, Fill fill) {
  const ScratchFolder folder;
  mcap::OutputFile file(folder / "file", false);
  mcap::Writer writer(file, catalog, compression);
  fill(writer);
  writer.finish();
  return read_file(folder / "file", SIZE_MAX);
}

inline mcap::Source source_of(std::string_view bytes) {
  return mcap::Source::of_bytes(recording::as_bytes(bytes), "memory");
}

}  // namespace hilsense::test
