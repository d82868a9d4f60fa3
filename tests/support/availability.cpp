#include "tests/support/availability.h"

#include <cstdlib>
#include <iostream>

namespace hilsense::test {

std::optional<Backend> gpu_or_skip() {
  RunOptions options;
  if (std::getenv("HILSENSE_REQUIRE_GPU") != nullptr) options.processor = Processor::cuda;
  Backend backend = Backend::choose(options);
  if (backend.gpu) return backend;
  std::cout << "test skipped: " << backend.why_no_gpu << '\n';
  return std::nullopt;
}

std::optional<std::filesystem::path> reference_file_or_skip(const std::string& name) {
  const char* folder = std::getenv("HILSENSE_TEST_DATA");
  const std::filesystem::path path =
      std::filesystem::absolute(folder != nullptr ? folder : "../shared/data") / name;
  if (std::filesystem::exists(path)) return path;
  std::cout << "test skipped: there is no " << path << '\n';
  return std::nullopt;
}

}  // namespace hilsense::test
