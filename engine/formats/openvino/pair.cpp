#include "engine/formats/openvino/pair.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <vector>

#include "regraft/error.hpp"

namespace regraft::engine::openvino {
namespace {

namespace fs = std::filesystem;

/// What is set aside is still a pair that OpenVINO can read.
fs::path aside(const fs::path& path) {
  return fs::path(path).replace_extension(".regraft-old" + path.extension().string());
}

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void report_what_is_aside(const fs::path& model) {
  const bool is_replaced = is_taken(model);
  std::vector<std::string> steps;
  for (const fs::path& path : {model, weights_path(model)}) {
    if (!is_taken(aside(path))) continue;
    steps.push_back(is_replaced ? aside(path).string() : fmt::format("{} to {}", aside(path).string(), path.string()));
  }
  if (steps.empty()) return;
  throw Error(fmt::format(
      "{}: a run stopped while it replaced this model, and left the old one set aside; {} {}", model.string(),
      is_replaced ? "the new one is whole, so delete or move" : "to restore it, rename", fmt::join(steps, " and ")));
}

/// Keeps two runs from replacing one pair at once. It is a lock on a byte of the folder, which the model's name picks,
/// so a kill leaves nothing behind. A folder takes only shared locks: each run sets one, and then looks for another.
class Claim {
 public:
  explicit Claim(const fs::path& model) : folder_(::open(("." / model.parent_path()).c_str(), O_RDONLY | O_CLOEXEC)) {
    const auto byte = static_cast<off_t>(std::hash<std::string>()(model.stem().string()) >> 2U);
    struct flock lock{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    ::fcntl(folder_, F_OFD_SETLK, &lock);
    lock.l_type = F_WRLCK;
    if (::fcntl(folder_, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return;
    ::close(folder_);
    throw Error(fmt::format("{}: cannot be written: another run is writing it", model.string()));
  }
  ~Claim() { ::close(folder_); }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  int folder_;
};

/// `a.xml` and `a.XML` would share `a.bin`.
void refuse_shared_weights(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(weights_path(path), ignored)) return;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    if (other.stem() != path.stem() || other.extension() == path.extension()) continue;
    if (boost::iequals(other.extension().string(), ".xml") && !fs::equivalent(other, path, ignored)) {
      throw Error(
          fmt::format("{}: cannot be written: its .bin belongs to {}", path.string(), other.filename().string()));
    }
  }
}

/// Nobody named that file, and it may hold the weights of an ONNX or a PyTorch model.
void refuse_stray_weights(const OutputFile& xml, const OutputFile& bin) {
  if (xml.replaces_a_file() || !bin.replaces_a_file()) return;
  const MappedFile stray(bin.path());
  if (stray.bytes().empty() || std::ranges::equal(stray.bytes(), MappedFile(bin.present_path()).bytes())) return;
  throw Error(fmt::format(
      "{}: cannot be written: it would replace {}, which belongs to no .xml; delete that, or choose another name",
      xml.path().string(), bin.path().string()));
}

}  // namespace

void report_missing_pair(const fs::path& model) {
  if (!is_taken(model)) report_what_is_aside(model);
}

void check_pair_is_replaceable(const fs::path& model, const InputFiles& inputs) {
  const Claim claim(model);  // What a living run has set aside is not to be touched.
  report_what_is_aside(model);
  refuse_shared_weights(model);
  inputs.refuse_as_output(model);
  if (!inputs.is_model_at(model)) return inputs.refuse_as_output(weights_path(model));
  if (inputs.has_data() && !inputs.is_data_at(weights_path(model))) {
    throw Error(fmt::format("{}: cannot be written: {} links to it, but has other weights", model.string(),
                            inputs.path().string()));
  }
}

void commit_pair(OutputFile& xml, OutputFile& bin) {
  // Syncing now keeps the moment short in which there is no model.
  if (xml.replaces_a_file() || bin.replaces_a_file()) {
    xml.sync();
    bin.sync();
  }
  const Claim claim(xml.path());
  report_what_is_aside(xml.path());
  refuse_stray_weights(xml, bin);
  std::vector<fs::path> moved;
  bool has_new_bin = false;
  std::error_code error;
  try {
    for (const fs::path& path : {xml.path(), bin.path()}) {
      if (!is_taken(path)) continue;
      fs::rename(path, aside(path), error);
      if (error) throw Error(fmt::format("{}: cannot be replaced: {}", path.string(), error.message()));
      moved.push_back(path);
    }
    bin.commit_as_new();
    has_new_bin = true;
    xml.commit_as_new();
  } catch (const Error& cause) {
    error.clear();
    if (has_new_bin) fs::remove(bin.path(), error);
    // The old .xml returns only after its own .bin.
    for (; !moved.empty() && !error; moved.pop_back()) fs::rename(aside(moved.back()), moved.back(), error);
    if (!error || !is_taken(aside(xml.path()))) throw;
    throw Error(fmt::format("{}; the old model is set aside as {}", cause.what(), aside(xml.path()).string()));
  }
  for (const fs::path& path : moved) fs::remove(aside(path), error);
}

}  // namespace regraft::engine::openvino
