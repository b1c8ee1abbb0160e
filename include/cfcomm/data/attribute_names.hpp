#pragma once

// The names of attributes that derive from numbers and text. Each is a function of its value alone, so a fit,
// a later update and a visitor agree on it. Files and containers use the same functions.

#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/config.hpp>

namespace cfcomm {

/// "kind:value", or `value` alone if `kind` is empty. Empty if `value` is.
/// @throws OptionError If `kind` contains a colon. The other functions of this file throw likewise.
std::string make_category_attribute(std::string_view kind, std::string_view value);

/// The bin of `value` on a logarithmic grid, such as "price:12.5..15" for 12.99. A bin includes the bound
/// that is nearer to 0. The bounds are 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6 and 8 times a power of ten; 0 has the
/// bin "0..0". Empty if `value` is not finite.
std::string make_number_attribute(std::string_view kind, double value);

/// The decade of `year`, such as "released:1990s". Empty unless `year` is from 1000 to 2999, since catalogues
/// use 0 and 9999 for an unknown year.
std::string make_decade_attribute(std::string_view kind, int year);

/// One name per word of the UTF-8 `text`, such as "title:~toy", in order and with repeats. Words are in lower
/// case. Punctuation, HTML markup and single ASCII letters are dropped, and each CJK ideograph is a word.
std::vector<std::string> make_word_attributes(std::string_view kind, std::string_view text);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/attribute_names-inl.hpp>
#endif
