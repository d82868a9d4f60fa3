#include "sim/run/shards/shard.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "kernels/host/control_group.h"
#include "sim/base/errors.h"
#include "sim/base/os/cores.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

constexpr const char* visible_gpus = "CUDA_VISIBLE_DEVICES";

bool read_number(std::string_view text, std::uint32_t& number) {
  const auto result = std::from_chars(text.begin(), text.end(), number);
  return result.ec == std::errc{} && result.ptr == text.end();
}

/// As CUDA_VISIBLE_DEVICES names them. Asking CUDA would start it, and so fix the choice.
std::vector<std::string> gpu_names() {
  std::vector<std::string> names;
  if (const char* listed = std::getenv(visible_gpus)) {
    for (const std::string_view name : words_of(listed, ", ")) names.emplace_back(name);
    return names;
  }
  constexpr std::string_view stem = "nvidia";
  std::error_code ignored;
  for (const auto& device : std::filesystem::directory_iterator("/dev", ignored)) {
    const std::string file = device.path().filename();
    std::uint32_t number = 0;
    if (file.starts_with(stem) && read_number(file.substr(stem.size()), number))
      names.push_back(std::to_string(names.size()));
  }
  return names;
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '/');
  Shard shard;
  if (parts.size() == 2 && read_number(trimmed(parts[0]), shard.rank) &&
      read_number(trimmed(parts[1]), shard.ranks) && shard.rank < shard.ranks &&
      shard.ranks <= most_ranks)
    return shard;
  throw InputError(fmt::format("{} must be I/N, with I from 0 to N - 1 and N up to {}",
                               in_quotes(text), most_ranks));
}

Shard Shard::from_launcher() {
  // Slurm is last, because mpirun inherits its variables. A batch script has SLURM_NTASKS too, but
  // only srun sets the step's.
  constexpr std::array<std::pair<const char*, const char*>, 3> launchers{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank_name, size_name] : launchers) {
    const char* rank = std::getenv(rank_name);
    const char* size = std::getenv(size_name);
    if (rank == nullptr || size == nullptr) continue;
    try {
      return parse(fmt::format("{}/{}", rank, size));
    } catch (const InputError& problem) {
      throw InputError(fmt::format("{}/{}: {}", rank_name, size_name, problem.what()));
    }
  }
  return {};
}

std::string address_beside(const std::string& address, const std::string& ending) {
  if (address.starts_with("tcp://")) return address.substr(0, address.rfind(':')) + ":*";
  return address + "." + ending;
}

void share_host(const Shard& shard, const std::vector<std::uint32_t>& neighbours,
                RunOptions& options) {
  const auto local_rank =
      static_cast<std::size_t>(std::ranges::find(neighbours, shard.rank) - neighbours.begin());
  if (const std::vector<std::string> gpus = gpu_names(); !gpus.empty())
    setenv(visible_gpus, gpus[local_rank % gpus.size()].c_str(), 1);

  // A launcher that binds its ranks has divided the cores already.
  const int cores = usable_cores();
  const bool is_bound = allowed_cores().size() < std::thread::hardware_concurrency();
  if (is_bound && allowed_cores().size() == 1 && options.is_paced())
    options.warn("its threads all share one core; give mpirun --bind-to none, or srun -c CORES");
  if (!is_bound && options.threads == 0 && neighbours.size() > 1)
    options.threads = std::max(cores * 3 / 4 / static_cast<int>(neighbours.size()), 1);
}

}  // namespace hilsense
