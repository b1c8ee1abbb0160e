#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>

// The last columns of the inverse of a positive definite matrix, by a left-looking Cholesky factorisation
// A = UᵀU and two triangular solves.
//
// A matrix is stored in panels of 16 columns, so that the one kernel streams two contiguous arrays. Each
// element adds its products in the same order at every vector width. Eigen's LLT would be limited to the
// instruction set of the user's compiler flags.
namespace cfcomm::detail {

/// One row of a panel.
struct alignas(max_vector_bytes) PanelRow {
  static constexpr std::size_t width = lane_padding;
  std::array<float, width> values{};
};

/// The steps on a tile of `PanelRow::width` consecutive panel rows.
template <std::size_t Bytes>
struct TileOperations {
  using Floats = Vector<float, Bytes>;
  static constexpr std::size_t width = PanelRow::width;
  static constexpr std::size_t lanes = Bytes / sizeof(float);
  static constexpr std::size_t vectors_per_row = width / lanes;

  /// tile −= leftᵀ × right, where both have `row_count` rows.
  [[gnu::always_inline]] static void subtract_product(PanelRow* tile, const PanelRow* left,
                                                      const PanelRow* right, std::size_t row_count) {
    constexpr std::size_t accumulator_count = 8;  // they fit in the registers of every instruction set
    for (std::size_t top = 0; top < width; top += accumulator_count / vectors_per_row) {
      std::array<Floats, accumulator_count> sums{};
      for (std::size_t k = 0; k < row_count; ++k) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < accumulator_count; ++i) {
          Floats product;
          load(product, &right[k].values[i % vectors_per_row * lanes]);
          product *= left[k].values[top + i / vectors_per_row];
          sums[i] += product;
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < accumulator_count; ++i) {
        float* const target = &tile[top + i / vectors_per_row].values[i % vectors_per_row * lanes];
        Floats difference;
        load(difference, target);
        difference -= sums[i];
        store(target, difference);
      }
    }
  }

  /// row = (row − Σ_k factor(k) × tile[k]) × scale, for k in [begin, end).
  template <class GetFactor>
  [[gnu::always_inline]] static void eliminate(PanelRow& row, const PanelRow* tile, std::size_t begin,
                                               std::size_t end, GetFactor get_factor, float scale) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < width; lane += lanes) {
      Floats remainder;
      load(remainder, &row.values[lane]);
      for (std::size_t k = begin; k < end; ++k) {
        Floats product;
        load(product, &tile[k].values[lane]);
        product *= get_factor(k);
        remainder -= product;
      }
      remainder *= scale;
      store(&row.values[lane], remainder);
    }
  }

  /// Replaces the upper triangle of `tile` by its factor. Rounding cannot take a pivot below `min_pivot`.
  [[gnu::always_inline]] static void factorise(PanelRow* tile, float min_pivot) {
    for (std::size_t i = 0; i < width; ++i) {
      eliminate(tile[i], tile, 0, i, [&](std::size_t k) { return tile[k].values[i]; }, 1);
      const float root = std::sqrt(std::max(tile[i].values[i], min_pivot));
      for (std::size_t j = 0; j < width; ++j) tile[i].values[j] = j > i ? tile[i].values[j] / root : 0;
      tile[i].values[i] = root;
    }
  }

  /// tile = factor⁻ᵀ × tile.
  [[gnu::always_inline]] static void solve_forward(PanelRow* tile, const PanelRow* factor) {
    for (std::size_t i = 0; i < width; ++i) {
      eliminate(
          tile[i], tile, 0, i, [&](std::size_t k) { return factor[k].values[i]; }, 1 / factor[i].values[i]);
    }
  }

  /// tile = factor⁻¹ × tile.
  [[gnu::always_inline]] static void solve_backward(PanelRow* tile, const PanelRow* factor) {
    for (std::size_t i = width; i-- > 0;) {
      eliminate(
          tile[i], tile, i + 1, width, [&](std::size_t k) { return factor[i].values[k]; },
          1 / factor[i].values[i]);
    }
  }
};

/// Factorises the upper triangle in place, and mirrors its off-diagonal tiles into the lower one.
struct FactoriseKernel {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(PanelRow* matrix, std::size_t size, float min_pivot) {
    using Tiles = TileOperations<Bytes>;
    constexpr std::size_t width = PanelRow::width;
    for (std::size_t top = 0; top < size; top += width) {
      PanelRow* const pivot_panel = matrix + top / width * size;
      for (std::size_t column = top; column < size; column += width) {
        PanelRow* const panel = matrix + column / width * size;
        Tiles::subtract_product(panel + top, pivot_panel, panel, top);
        if (column == top) {
          Tiles::factorise(panel + top, min_pivot);
          continue;
        }
        Tiles::solve_forward(panel + top, pivot_panel + top);
        for (std::size_t i = 0; i < width; ++i) {
          for (std::size_t j = 0; j < width; ++j)
            pivot_panel[column + j].values[i] = panel[top + i].values[j];
        }
      }
    }
  }
};

/// Solves UᵀU X = B in place for one panel B, whose rows above `first_row` are 0.
struct SolveKernel {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(const PanelRow* matrix, std::size_t size, std::size_t first_row,
                                         PanelRow* solution) {
    using Tiles = TileOperations<Bytes>;
    constexpr std::size_t width = PanelRow::width;
    for (std::size_t top = first_row; top < size; top += width) {
      const PanelRow* const panel = matrix + top / width * size;
      Tiles::subtract_product(solution + top, panel + first_row, solution + first_row, top - first_row);
      Tiles::solve_forward(solution + top, panel + top);
    }
    for (std::size_t bottom = size; bottom > 0; bottom -= width) {
      const std::size_t top = bottom - width;
      const PanelRow* const panel = matrix + top / width * size;
      Tiles::subtract_product(solution + top, panel + bottom, solution + bottom, size - bottom);
      Tiles::solve_backward(solution + top, panel + top);
    }
  }
};

/// Computes columns of (G + λI)⁻¹ for a positive semidefinite G. It reuses its memory from matrix to matrix.
class RidgeSolver {
 public:
  explicit RidgeSolver(const Execution& execution) : vector_bytes_(get_vector_bytes(execution)) {}

  /// Sets G to the zero matrix of `size` rows.
  void reset(std::size_t size) {
    size_ = round_up(size, width);
    PanelRow* const matrix = ensure_size(matrix_, size_ / width * size_);
    for (std::size_t panel = 0; panel < size_ / width; ++panel) {
      std::fill_n(matrix + panel * size_, (panel + 1) * width, PanelRow{});
    }
  }

  /// The panel that holds `column` of G, at `column % PanelRow::width`. Only the upper triangle is read.
  PanelRow* get_panel(std::size_t column) { return &matrix_[column / width * size_]; }

  /// Factorises G + `ridge` I, in size³ / 3 operations.
  void factorise(float ridge) {
    for (std::size_t i = 0; i < size_; ++i) get_panel(i)[i].values[i % width] += ridge;
    dispatch_vectorized<FactoriseKernel>(vector_bytes_, matrix_.data(), size_, ridge);
    solved_panel_ = size_;
  }

  /// The panel that holds `column` of the inverse, valid until a column of another panel is requested. The
  /// last panels are the cheapest.
  const PanelRow* solve_panel(std::size_t column) {
    if (const std::size_t first = column / width * width; solved_panel_ != first) {
      solution_.assign(size_, {});
      for (std::size_t i = 0; i < width; ++i) solution_[first + i].values[i] = 1;
      dispatch_vectorized<SolveKernel>(vector_bytes_, matrix_.data(), size_, first, solution_.data());
      solved_panel_ = first;
    }
    return solution_.data();
  }

 private:
  static constexpr std::size_t width = PanelRow::width;

  std::size_t vector_bytes_;
  std::size_t size_ = 0;          // padded to whole panels
  std::size_t solved_panel_ = 0;  // the first column in `solution_`
  std::vector<PanelRow> matrix_;
  std::vector<PanelRow> solution_;
};

}  // namespace cfcomm::detail
