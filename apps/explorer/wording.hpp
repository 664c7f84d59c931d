#pragma once
// Errors and warnings in the page's own words.

#include <exception>
#include <string>
#include <vector>

namespace lockstep::explorer {

/// Names the page's controls, and leaves out a remedy that needs a setting for which there is none.
std::string for_page(const std::exception& error);
std::vector<std::string> for_page(std::vector<std::string> warnings);

}  // namespace lockstep::explorer
