#pragma once

#include <filesystem>

namespace regraft::cli {

/// Touching a mapped file that someone has cut short raises SIGBUS. From now on that ends the process as bad input
/// does, and leaves no temporary file beside `output`. The library cannot do this, since signals are its host's.
void fail_cleanly_if_cut_short(const std::filesystem::path& model, const std::filesystem::path& output = {});

/// Leaves signals to the main thread, which holds them back while it has files to tidy up.
void take_no_signals_in_this_thread();

}  // namespace regraft::cli
