#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/publish/options.h"

namespace hilsense {

/// A process's place among those that share a run.
struct Shard {
  static constexpr std::uint32_t most_ranks = 1024;

  std::uint32_t rank = 0;
  std::uint32_t ranks = 1;

  /// "I/N". Throws InputError with the cause.
  static Shard parse(const std::string& text);
  /// As Open MPI, MPICH or Slurm left it in the environment; without them, the only rank.
  static Shard from_launcher();
};

/// Another address for one that is taken: any free port, or the same path with an ending.
std::string address_beside(const std::string& address, const std::string& ending);

/// Leaves the process one of its host's GPUs and its part of the cores, by its place among
/// `neighbours`: the ranks on that host. Call it before anything starts CUDA.
void share_host(const Shard& shard, const std::vector<std::uint32_t>& neighbours,
                RunOptions& options);

}  // namespace hilsense
