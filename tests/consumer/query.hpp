#pragma once

#include <string>

#include <cfcomm/model/model.hpp>

/// The user's top recommendation if its predicted rating is at least 4, and "nothing" otherwise. Its source
/// file includes only the model's header; the benchmarks measure its compile time.
std::string get_top_item(const cfcomm::Model<std::string, std::string>& model, const std::string& user);
