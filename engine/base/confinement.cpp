#include "engine/base/confinement.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

namespace regraft::engine {
namespace {

namespace fs = std::filesystem;

/// Empty if there is none.
fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical("." / path, ignored);
}

/// Hugging Face's cache keeps a model in CACHE/models--NAME/snapshots, as links to files in the `blobs` beside that.
/// Those may in turn be links into CACHE/blobs/PREFIX, which all models share.
bool lies_in_same_cache(const fs::path& real, fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::path repository = folder.parent_path();
    if (folder.filename() != "snapshots" || repository.filename().string().find("--") == std::string::npos) continue;
    if (real.parent_path() == repository / "blobs") return true;
    if (real.parent_path().parent_path() == repository.parent_path() / "blobs") return true;
  }
  return false;
}

}  // namespace

bool is_in_reach_of(const fs::path& file, const fs::path& named) {
  std::error_code ignored;
  const fs::path folder = fs::canonical("." / file.parent_path(), ignored);
  const fs::path real = real_path(named);
  if (folder.empty() || real.empty()) return false;
  return std::ranges::mismatch(folder, real).in1 == folder.end() ||
         real.parent_path() == real_path(file).parent_path() || lies_in_same_cache(real, folder);
}

bool may_name_as_rules(const fs::path& file, const fs::path& named) {
  return boost::iequals(real_path(named).extension().string(), ".rules") || is_in_reach_of(file, named);
}

}  // namespace regraft::engine
