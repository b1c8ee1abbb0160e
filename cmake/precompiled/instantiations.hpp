#pragma once

// The template instantiations that most unoptimised source files need. With these declarations, their code is
// generated once, in instantiations.cpp.

#include <string>
#include <vector>

#include <cfcomm/cfcomm.hpp>

#ifndef CFCOMM_INSTANTIATE
#define CFCOMM_INSTANTIATE extern template
#endif

CFCOMM_INSTANTIATE class std::basic_string<char>;
CFCOMM_INSTANTIATE class std::vector<double>;
CFCOMM_INSTANTIATE class std::vector<float>;
CFCOMM_INSTANTIATE class std::vector<int>;
CFCOMM_INSTANTIATE class std::vector<std::string>;
CFCOMM_INSTANTIATE class std::vector<cfcomm::Index>;
CFCOMM_INSTANTIATE class std::vector<cfcomm::Offset>;
CFCOMM_INSTANTIATE class std::vector<cfcomm::Edge>;
CFCOMM_INSTANTIATE class std::vector<cfcomm::Entry>;
CFCOMM_INSTANTIATE class std::vector<cfcomm::detail::Batch>;
CFCOMM_INSTANTIATE class std::vector<cfcomm::Pick<std::string>>;

CFCOMM_INSTANTIATE class cfcomm::detail::IdTable<int>;
CFCOMM_INSTANTIATE class cfcomm::detail::IdTable<std::string>;
CFCOMM_INSTANTIATE class cfcomm::IdMap<int>;
CFCOMM_INSTANTIATE class cfcomm::IdMap<std::string>;
CFCOMM_INSTANTIATE class cfcomm::Ratings<int, int>;
CFCOMM_INSTANTIATE class cfcomm::Ratings<std::string, std::string>;
CFCOMM_INSTANTIATE class cfcomm::RatingsBuilder<int, int>;
CFCOMM_INSTANTIATE class cfcomm::RatingsBuilder<std::string, std::string>;
CFCOMM_INSTANTIATE class cfcomm::Model<std::string, std::string>;
CFCOMM_INSTANTIATE class cfcomm::Visitor<std::string, std::string>;
