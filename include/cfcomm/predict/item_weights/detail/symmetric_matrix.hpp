#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/simd.hpp>

namespace cfcomm::detail {

/// A square block of a dense matrix that fits in the L1 cache.
struct alignas(max_vector_bytes) Tile {
  static constexpr std::size_t size = 64;
  std::array<std::array<float, size>, size> cells{};

  Tile transposed() const {
    Tile result;
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t column = 0; column < size; ++column) result.cells[column][row] = cells[row][column];
    }
    return result;
  }
};

/// sum += left × right. The order of additions per cell is the same at every vector width.
struct AddProduct {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(Tile& sum, const Tile& left, const Tile& right) {
    using Floats = Vector<float, Bytes>;
    constexpr std::size_t lanes = Bytes / sizeof(float);
    constexpr std::size_t height = 4;  // times two vectors: eight accumulators, which fit in registers
    for (std::size_t first_row = 0; first_row < Tile::size; first_row += height) {
      for (std::size_t column = 0; column < Tile::size; column += 2 * lanes) {
        std::array<Floats, 2 * height> sums{};
        for (std::size_t inner = 0; inner < Tile::size; ++inner) {
          Floats first;
          Floats second;
          load(first, &right.cells[inner][column]);
          load(second, &right.cells[inner][column + lanes]);
#pragma GCC unroll 4
          for (std::size_t row = 0; row < height; ++row) {
            const Floats first_product = left.cells[first_row + row][inner] * first;
            const Floats second_product = left.cells[first_row + row][inner] * second;
            sums[2 * row] += first_product;
            sums[2 * row + 1] += second_product;
          }
        }
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 2 * height; ++i) {
          float* const cells = &sum.cells[first_row + i / 2][column + i % 2 * lanes];
          Floats total;
          load(total, cells);
          total += sums[i];
          store(cells, total);
        }
      }
    }
  }
};

/// A dense symmetric matrix, stored as the tiles of its lower triangle. Eigen 3.4 is not used, because it
/// cannot dispatch on the vector width: at size 1024, `llt().solve(identity)` takes 115 ms and `sweep` 22 ms
/// with AVX2 (one thread, -O2).
class SymmetricMatrix {
 public:
  /// A zero matrix, padded to whole tiles with an identity block.
  explicit SymmetricMatrix(std::size_t size)
      : band_count_(count_bands(size)), tiles_(band_count_ * (band_count_ + 1) / 2) {
    for (std::size_t padding = size; padding < band_count_ * Tile::size; ++padding)
      lower(padding, padding) = 1;
  }

  /// The peak memory of a matrix of `size` rows during `sweep`.
  static double compute_bytes(std::size_t size) {
    const auto bands = static_cast<double>(count_bands(size));
    return (bands * (bands + 1) / 2 + bands) * sizeof(Tile);
  }

  /// Requires `column <= row`.
  float& lower(std::size_t row, std::size_t column) {
    return tiles_[get_tile_index(row / Tile::size, column / Tile::size)]
        .cells[row % Tile::size][column % Tile::size];
  }

  float operator()(std::size_t a, std::size_t b) const {
    const auto [column, row] = std::minmax(a, b);
    return tiles_[get_tile_index(row / Tile::size, column / Tile::size)]
        .cells[row % Tile::size][column % Tile::size];
  }

  /// Replaces a positive definite matrix by its negated inverse, in place and in size³ operations, with the
  /// blocked sweep operator (Goodnight, 1979). Returns false, leaving the contents unspecified, if the matrix
  /// is singular in single precision.
  [[nodiscard]] bool sweep(const Execution& execution, std::string_view stage) {
    const std::size_t bytes = get_vector_bytes(execution);
    std::vector<Tile> pivot_row(band_count_);
    for (std::size_t pivot = 0; pivot < band_count_; ++pivot) {
      if (execution.progress) execution.progress({stage, pivot, band_count_});
      Tile& pivot_tile = tiles_[get_tile_index(pivot, pivot)];
      if (!sweep(pivot_tile)) return false;
      for (std::size_t band = 0; band < band_count_; ++band) {
        pivot_row[band] = band <= pivot ? tiles_[get_tile_index(pivot, band)]
                                        : tiles_[get_tile_index(band, pivot)].transposed();
      }
      parallel_for(execution, {.count = band_count_}, [&](Chunk chunk) {
        const std::size_t band = band_count_ - 1 - chunk.begin;  // longest rows first, for load balance
        if (band == pivot) return;
        Tile factor;
        dispatch_vectorized<AddProduct>(bytes, factor, pivot_row[band].transposed(), pivot_tile);
        for (std::size_t column = 0; column <= band; ++column) {
          if (column != pivot)
            dispatch_vectorized<AddProduct>(bytes, tiles_[get_tile_index(band, column)], factor,
                                            pivot_row[column]);
        }
        for (auto& row : factor.cells) {
          for (float& cell : row) cell = -cell;
        }
        tiles_[get_tile_index(std::max(band, pivot), std::min(band, pivot))] =
            band > pivot ? factor : factor.transposed();
      });
    }
    if (execution.progress) execution.progress({stage, band_count_, band_count_});
    return true;
  }

 private:
  static std::size_t count_bands(std::size_t size) { return round_up(size, Tile::size) / Tile::size; }
  static std::size_t get_tile_index(std::size_t band, std::size_t column) {
    return band * (band + 1) / 2 + column;
  }

  /// The unblocked sweep of one tile. It reads the lower triangle and writes both triangles.
  static bool sweep(Tile& tile) {
    auto& cells = tile.cells;
    std::array<float, Tile::size> pivot_row{};
    for (std::size_t pivot = 0; pivot < Tile::size; ++pivot) {
      const float pivot_value = cells[pivot][pivot];
      if (!(pivot_value > 0)) return false;
      for (std::size_t i = 0; i < Tile::size; ++i)
        pivot_row[i] = cells[std::max(i, pivot)][std::min(i, pivot)];
      for (std::size_t row = 0; row < Tile::size; ++row) {
        const float factor = pivot_row[row] / pivot_value;
        for (std::size_t column = 0; column <= row; ++column)
          cells[row][column] -= factor * pivot_row[column];
      }
      for (std::size_t i = 0; i < Tile::size; ++i)
        cells[std::max(i, pivot)][std::min(i, pivot)] = pivot_row[i] / pivot_value;
      cells[pivot][pivot] = -1 / pivot_value;
    }
    for (std::size_t row = 0; row < Tile::size; ++row) {
      for (std::size_t column = 0; column < row; ++column) cells[column][row] = cells[row][column];
    }
    return true;
  }

  std::size_t band_count_;
  std::vector<Tile> tiles_;
};

}  // namespace cfcomm::detail
