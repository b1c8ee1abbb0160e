#pragma once

// The standard and fmt headers that every target of this project precompiles.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <format>

// <chrono>, <ostream> and <thread> include <format>, whose inline functions instantiate the whole formatter
// for char and wchar_t in every source file: about 1,000 functions. libstdc++ 16 exports both instantiations,
// but declares them only in C++20.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE == 16 && _GLIBCXX_EXTERN_TEMPLATE > 0
// NOLINTBEGIN
namespace std::__format {
extern template _Sink_iter<char> __do_vformat_to<char, 1>(_Sink_iter<char>, string_view, format_context&);
extern template _Sink_iter<wchar_t> __do_vformat_to<wchar_t, 1>(_Sink_iter<wchar_t>, wstring_view,
                                                                wformat_context&);
}  // namespace std::__format
// NOLINTEND
#endif

#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <stop_token>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
