// The data sheets of the cards that --simulate-device knows.
#pragma once

#include "model/peaks.hpp"

namespace cldyno {

std::vector<std::string> known_card_names();

// Returns a card that --simulate-device can name, with ceilings from its data sheet. Throws if
// there is none of that name.
Peaks known_card(const std::string& name);

}  // namespace cldyno
