#pragma once
// The options of the commands that read CSV files.

#include "io/csv_table.hpp"
#include "jobs/command.hpp"

namespace lockstep::jobs {

inline const Option decimal_option{"decimal", "point|comma",
                                   "The decimal mark of CSV inputs, where their numbers do not show it"};
inline const Option lines_option{"lines", "FIRST..LAST", "The lines of CSV inputs that are data, as in 2..40 or 3.."};

inline io::CsvOptions read_csv_options(const Arguments& arguments) {
    const auto lines = arguments.text("lines");
    return {arguments.choice<io::DecimalMark>("decimal",
                                              {{"point", io::DecimalMark::point}, {"comma", io::DecimalMark::comma}}),
            lines ? io::LineRanges(*lines) : io::LineRanges()};
}

}  // namespace lockstep::jobs
