#include "engine/base/mapped_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "regraft/error.hpp"

namespace regraft::engine {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

int open_for_reading(const std::filesystem::path& path) {
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;  // Opening a pipe must not wait for a writer.
  const int descriptor = ::open(path.c_str(), kFlags);
  if (descriptor >= 0 || errno != EMFILE) return descriptor;

  // A model that keeps each tensor in its own file can pass the usual soft limit of 1024.
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return ::open(path.c_str(), kFlags);
}

}  // namespace

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)), descriptor_(open_for_reading(path_)) {
  const auto fail = [this](const std::string& cause) {
    if (descriptor_ >= 0) ::close(descriptor_);
    throw Error(fmt::format("{}: {}", path_.string(), cause));
  };
  struct stat status{};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) fail(last_error());
  if (S_ISDIR(status.st_mode)) fail("is a directory, not a file");
  if (!S_ISREG(status.st_mode)) fail("is not a regular file");
  ::flock(descriptor_, LOCK_SH | LOCK_NB);  // Tells `remove_unless_mapped` that the file is an input.

  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return;
  const void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (address == MAP_FAILED) fail("cannot be mapped: " + last_error());
  bytes_ = {static_cast<const std::byte*>(address), size};
}

MappedFile::MappedFile(std::filesystem::path name, std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
    : path_(std::move(name)), bytes_(bytes), owner_(std::move(owner)) {}

MappedFile::~MappedFile() {
  if (is_in_memory()) return;
  if (!bytes_.empty()) ::munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
  ::close(descriptor_);
}

void MappedFile::read(size_t offset, std::span<std::byte> target) const {
  if (is_in_memory()) {
    std::ranges::copy(bytes_.subspan(offset, target.size()), target.begin());
    return;
  }
  while (!target.empty()) {
    const ssize_t count = ::pread(descriptor_, target.data(), target.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) {
      throw Error(fmt::format("{}: {}", path_.string(), count < 0 ? last_error() : "shrank while it was being read"));
    }
    offset += static_cast<size_t>(count);
    target = target.subspan(static_cast<size_t>(count));
  }
}

void MappedFile::evict(size_t offset, size_t size) const {
  // A fault also maps its neighbours, up to a whole huge page, so those go too.
  constexpr size_t kHugePage = size_t{2} << 20;
  if (is_in_memory() || size == 0 || offset >= bytes_.size()) return;
  const size_t begin = offset / kHugePage * kHugePage;
  const size_t end = std::min((offset + size + kHugePage - 1) / kHugePage * kHugePage, bytes_.size());
  ::madvise(const_cast<std::byte*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

}  // namespace regraft::engine
