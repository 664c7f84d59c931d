#pragma once
// A census's checkpoint is JSON: which soups it is of, and the tally of those that are done.

#include "life/census/census.hpp"

namespace lockstep::life::census {

/// The checkpoint of a normalized request, whose first soups have given `done`.
std::string checkpoint_text(const Request& request, const Tally& done);

/// The tally in a checkpoint. Throws InputError, with `name`, if the text is damaged, of a later version, or of other
/// soups than the request's.
Tally read_checkpoint(std::string_view name, std::string_view text, const Request& request);

}  // namespace lockstep::life::census
