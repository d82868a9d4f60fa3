#include "sim/base/os/segment.h"

#include <cerrno>
#include <cstring>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hilsense::shared {

Unavailable failure_to(const char* action) {
  return Unavailable(std::string("cannot ") + action + ": " + std::strerror(errno));
}

Segment::Segment(std::size_t bytes, Access others) {
  if (others == Access::none) {
    map(bytes, PROT_READ | PROT_WRITE, -1);
    return;
  }
  // To pass that limit is not an error but a fatal signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
    throw Unavailable("the simulator's 'ulimit -f' is too low");
  file_ = Descriptor(memfd_create("hilsense", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file_.is_open() || ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0)
    throw failure_to("create shared memory");
  Segment mapped;
  mapped.map(bytes, PROT_READ | PROT_WRITE, file_.get());
  const int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL |
                    (others == Access::read ? F_SEAL_FUTURE_WRITE : 0);
  if (fcntl(file_.get(), F_ADD_SEALS, seals) != 0) throw failure_to("seal shared memory");
  std::swap(bytes_, mapped.bytes_);
}

Segment::Segment(const Descriptor& file, Access own) {
  struct stat status {};
  fstat(file.get(), &status);
  map(static_cast<std::size_t>(status.st_size),
      own == Access::write ? PROT_READ | PROT_WRITE : PROT_READ, file.get());
}

Segment& Segment::operator=(Segment&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Segment::~Segment() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void Segment::map(std::size_t bytes, int protection, int file) {
  const int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  void* memory = mmap(nullptr, bytes, protection, flags, file, 0);
  if (memory == MAP_FAILED) throw failure_to("map shared memory");
  bytes_ = {static_cast<std::byte*>(memory), bytes};
}

void touch(std::span<const std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += page_bytes)
    static_cast<void>(*static_cast<const volatile std::byte*>(&bytes[at]));
}

void touch_existing(const Segment& mapping, const Descriptor& file) {
  for (off_t start = 0, end = 0; (start = lseek(file.get(), end, SEEK_DATA)) >= 0;) {
    if ((end = lseek(file.get(), start, SEEK_HOLE)) <= start) return;
    touch(mapping.bytes().subspan(start, end - start));
  }
}

}  // namespace hilsense::shared
