#pragma once

#include <string>

/// Uses Eigen, fmt and threads through cfcomm's target, and of cfcomm's layers only core/.
std::string describe_transpose();
