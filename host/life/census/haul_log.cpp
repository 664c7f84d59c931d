#include "life/census/haul_log.hpp"

#include "io/text.hpp"
#include "life/analysis/growth.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::life::census {

std::string haul_log(const Soups& soups, const Tally& tally) {
    Tally all{.objects = tally.objects};
    all.objects.insert(tally.notable.begin(), tally.notable.end());
    std::vector<Tally::Row> rows = all.rows();
    std::ranges::sort(rows, std::greater(), [](const Tally::Row& row) { return std::tie(row.count, row.apgcode); });
    std::string rule = io::lower_case(soups.rule), table, samples;
    std::erase(rule, '/');
    for (const Tally::Row& row : rows) {
        table += fmt::format("{} {}\n", row.apgcode, row.count);
        samples += fmt::format("{} {}\n", row.apgcode, fmt::join(all.objects[row.apgcode].samples, " "));
    }
    return fmt::format("@VERSION lockstep\n@MD5 {}\n@ROOT {}\n@RULE {}\n@SYMMETRY {}\n@NUM_SOUPS {}\n@NUM_OBJECTS {}\n"
                       "\n@CENSUS TABLE\n{}\n@SAMPLE_SOUPIDS\n{}",
                       analysis::md5_of(soups.seed), soups.seed, rule, soups.symmetry, tally.soups, all.total(), table,
                       samples);
}

}  // namespace lockstep::life::census
