#pragma once

#include <string>

#include <cfcomm/storage/model_file.hpp>

#include "support/temporary_directory.hpp"

namespace test {

/// The contents of the file that `save_model` writes.
template <class User, class Item>
std::string get_saved_bytes(const cfcomm::Model<User, Item>& model) {
  const TemporaryDirectory directory;
  cfcomm::save_model(model, directory / "model");
  return read_bytes(directory / "model");
}

}  // namespace test
