#pragma once

/// Marks what the shared library exports. All else in it is hidden.
#define REGRAFT_API [[gnu::visibility("default")]]
