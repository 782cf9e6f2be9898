#pragma once

/// The build and the Python package read it from here.
#define REGRAFT_VERSION "0.1.0"
