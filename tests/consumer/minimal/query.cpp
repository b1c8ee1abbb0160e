#include <string>

#include <Eigen/Core>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/sparse_rows.hpp>

#include "query.hpp"

std::string describe_transpose() {
  const Eigen::Vector2f values{5, 1};
  const cfcomm::SparseRows row(3, {0, 2}, {0, 2}, {values[0], values[1]});
  const cfcomm::SparseRows column = row.transposed({.threads = 2});
  column.check();
  return fmt::format("{} rows, {} entries", column.rows(), column.entries());
}
