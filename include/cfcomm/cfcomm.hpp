#pragma once

/// Neighbourhood collaborative filtering for sparse ratings and implicit feedback.
namespace cfcomm {}

/// Formatters for `cfcomm::Metrics`, `cfcomm::Comparison` and `cfcomm::CrossValidation`.
namespace fmt {}

#include <cfcomm/community/partition_ensemble.hpp>
#include <cfcomm/core/serialization.hpp>
#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/events.hpp>
#include <cfcomm/data/generate.hpp>
#include <cfcomm/data/make_attributes.hpp>
#include <cfcomm/data/read.hpp>
#include <cfcomm/data/read_attributes.hpp>
#include <cfcomm/data/read_recommendations.hpp>
#include <cfcomm/data/read_tables.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/data/write.hpp>
#include <cfcomm/estimate/estimate_biases.hpp>
#include <cfcomm/evaluate/baselines.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/cross_validation.hpp>
#include <cfcomm/experiment/experiment.hpp>
#include <cfcomm/link/linker.hpp>
#include <cfcomm/model/community_profiles.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/predict/attributes/attribute_neighbours.hpp>
#include <cfcomm/predict/sharpened/sharpened_similarity.hpp>
#include <cfcomm/predict/temporal/repeat_purchases.hpp>
#include <cfcomm/predict/temporal/transitions.hpp>
#include <cfcomm/presets/accurate.hpp>
#include <cfcomm/presets/fit.hpp>
#include <cfcomm/presets/pipelines.hpp>
#include <cfcomm/presets/tune.hpp>
#include <cfcomm/storage/atomic_file.hpp>
#include <cfcomm/storage/model_file.hpp>
