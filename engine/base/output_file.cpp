#include "engine/base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "regraft/error.hpp"

namespace regraft::engine {
namespace {

namespace fs = std::filesystem;

constexpr size_t kCopyChunk = size_t{1} << 20;
// So that an interrupt need not wait for a whole tensor.
constexpr size_t kLongestStep = size_t{64} << 20;
constexpr const char* kOwnDescriptors = "/proc/self/fd/";

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// /dev/stdout can be a link to a regular file, and must still not be replaced.
bool lies_among_devices(const fs::path& path) {
  std::error_code ignored;
  return fs::equivalent(folder_of(path), "/dev", ignored);
}

/// Not every file system can, and the file is in place either way.
void try_to_sync_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

/// With such a list, the group's bits are only a bound, and alone they would let the group in.
void copy_access_list(const fs::path& from, int to) {
  constexpr const char* kName = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = ::getxattr(from.c_str(), kName, list.data(), list.size());
  size > 0 ? ::fsetxattr(to, kName, list.data(), size, 0) : ::fremovexattr(to, kName);
}

}  // namespace

OutputFile::OutputFile(fs::path path, const fs::path& peer) : path_(std::move(path)) {
  struct stat old{};
  replaces_a_file_ = ::stat(path_.c_str(), &old) == 0;
  if (replaces_a_file_ && S_ISDIR(old.st_mode)) fail(EISDIR);
  if (replaces_a_file_ && (!S_ISREG(old.st_mode) || lies_among_devices(path_))) {
    throw Error(fmt::format("{}: cannot be written: it is not a regular file", path_.string()));
  }

  constexpr mode_t kReadAndWrite = 0666;
  const bool has_peer = ::stat(peer.c_str(), &old) == 0;
  const mode_t mode = has_peer ? S_IRUSR | S_IWUSR : kReadAndWrite;
  open_unnamed(mode);
  if (descriptor_ < 0) {
    take_temporary_name([&](const char* name) {
      descriptor_ = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      return descriptor_ >= 0;
    });
  }
  if (!has_peer) return;
  // Only root may give a file away, and others may still keep its group.
  if (::fchown(descriptor_, old.st_uid, old.st_gid) != 0) std::ignore = ::fchown(descriptor_, -1, old.st_gid);
  copy_access_list(peer, descriptor_);
  ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

/// Not even a kill leaves such a file behind. Network file systems, among others, have none.
void OutputFile::open_unnamed(mode_t mode) {
  if (::access(kOwnDescriptors, X_OK) != 0) return;
  descriptor_ = ::open(folder_of(path_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

void OutputFile::take_temporary_name(const std::function<bool(const char*)>& create) {
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    fs::path name = folder_of(path_) / fmt::format(".regraft-{}-{}.tmp", ::getpid(), attempt);
    if (create(name.c_str())) {
      temporary_ = std::move(name);
    } else if (errno != EEXIST) {
      fail(errno);
    }
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::reserve(size_t size) const {
  // Allocating the blocks in one step makes the writes faster, where the file system can.
  if (::fallocate(descriptor_, 0, 0, static_cast<off_t>(size)) == 0) return;
  if (errno == ENOSPC || ::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail(errno);
}

void OutputFile::write(size_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    stop_if_signalled();
    const size_t step = std::min(bytes.size(), kLongestStep);
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), step, static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail(errno);
    offset += static_cast<size_t>(count);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

void OutputFile::copy(size_t offset, const FileRange& source) const {
  if (source.file->is_in_memory()) return write(offset, source.file->bytes().subspan(source.offset, source.size));
  size_t done = 0;
  while (done < source.size) {
    stop_if_signalled();
    const size_t step = std::min(source.size - done, kLongestStep);
    auto from = static_cast<off_t>(source.offset + done);
    auto to = static_cast<off_t>(offset + done);
    const ssize_t count = ::copy_file_range(source.file->descriptor(), &from, descriptor_, &to, step, 0);
    if (count <= 0) break;  // Refused, as between file systems. A real fault shows again below.
    done += static_cast<size_t>(count);
  }

  std::vector<std::byte> buffer(std::min(source.size - done, kCopyChunk));
  while (done < source.size) {
    const std::span chunk = std::span(buffer).first(std::min(source.size - done, buffer.size()));
    source.file->read(source.offset + done, chunk);
    write(offset + done, chunk);
    done += chunk.size();
  }
}

void OutputFile::sync() {
  stop_if_signalled();
  if (!is_synced_ && ::fsync(descriptor_) != 0) fail(errno);
  is_synced_ = true;
}

void OutputFile::commit() { take_name(true); }
void OutputFile::commit_as_new() { take_name(false); }

fs::path OutputFile::present_path() const {
  return temporary_.empty() ? fs::path(kOwnDescriptors) / std::to_string(descriptor_) : temporary_;
}

bool OutputFile::link_as(const char* name) const {
  return ::linkat(AT_FDCWD, present_path().c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

void OutputFile::take_name(bool may_replace) {
  if (replaces_a_file_) sync();
  stop_if_signalled();
  // A link replaces nothing, so where the name is taken the file needs another one first.
  if (temporary_.empty() && !link_as(path_.c_str()))
    take_temporary_name([&](const char* name) { return link_as(name); });
  if (!temporary_.empty()) {
    // Network file systems report a failed write only on closing.
    if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
    if (struct stat taken{}; !may_replace && ::lstat(path_.c_str(), &taken) == 0) fail(EEXIST);
    if (::rename(temporary_.c_str(), path_.c_str()) != 0) fail(errno);
    temporary_.clear();
  }
  if (is_synced_) try_to_sync_folder(folder_of(path_));
}

void OutputFile::stop_if_signalled() const {
  if (signals_.is_one_waiting()) fail(EINTR);
}

void OutputFile::fail(int error) const {
  throw Error(fmt::format("{}: cannot be written: {}", path_.string(), std::generic_category().message(error)));
}

void write_file(const fs::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(0, std::as_bytes(std::span(contents)));
  file.commit();
}

void remove_unless_mapped(const fs::path& path) {
  // NFS locks only what is open for writing, which a read-only file cannot be.
  const int access = ::access(path.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY;
  const int descriptor = ::open(path.c_str(), access | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (descriptor < 0) return;
  if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) ::unlink(path.c_str());
  ::close(descriptor);
}

}  // namespace regraft::engine
