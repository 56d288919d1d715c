// An analysis of variance by main effects, for observations that need not be balanced.
#pragma once

#include <cstddef>
#include <vector>

namespace cldyno {

// A Factor has the level of each observation. Its levels are numbered from 0, with none unused.
using Factor = std::vector<std::size_t>;

struct FittedFactor {
  // This is the fraction of the variance that only this factor explains, less what chance would.
  double share = 0;
  std::vector<double> effects;  // of each level
};

// Fits each value as a sum of one effect for each factor, by least squares. Returns nothing if
// there are too few values to tell the factors apart.
std::vector<FittedFactor> fit_additive_model(const std::vector<Factor>& factors,
                                             const std::vector<double>& values);

}  // namespace cldyno
