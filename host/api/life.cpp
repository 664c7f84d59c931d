#include "life/life.hpp"
#include "api/arguments.hpp"
#include "api/job.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/analysis.hpp"
#include "life/census/census.hpp"
#include "life/census/hash_soup.hpp"
#include "life/formats/array.hpp"
#include "life/formats/read.hpp"
#include "life/formats/write.hpp"
#include "life/quadtree.hpp"

using namespace lockstep;
using namespace lockstep::api;

struct lockstep_pattern {
    life::Pattern contents;
    std::string rule = contents.automaton.name();
};

struct lockstep_objects {
    std::vector<life::census::Tally::Row> rows;
    std::vector<std::uint64_t> unresolved;
};

namespace {

std::string text_or(const char* text, const std::string& otherwise) {
    return optional_text(text).empty() ? otherwise : text;
}

life::Overrides overrides_of(const char* rule, const char* const* folders) {
    life::Overrides overrides;
    if (!optional_text(rule).empty()) overrides.rule = rule;
    for (; folders != nullptr && *folders != nullptr; ++folders) overrides.rule_folders.emplace_back(*folders);
    return overrides;
}

/// Keeps the arithmetic on a caller's rectangle from overflowing.
life::Box box_of(std::int64_t x, std::int64_t y, std::uint64_t width, std::uint64_t height) {
    constexpr std::int64_t most = life::Cells::max_coordinate;
    if (std::min(x, y) < -most || std::max(x, y) > most || std::max(width, height) > std::uint64_t{most})
        throw input_error("a rectangle of {}x{} at {},{} is past the limit of 2^61", width, height, x, y);
    return {x, y, x + static_cast<std::int64_t>(width) - 1, y + static_cast<std::int64_t>(height) - 1};
}

life::Algorithm algorithm_of(const lockstep_life_request& request) {
    using Kind = life::Algorithm::Kind;
    constexpr std::array kinds{Kind::automatic, Kind::cells, Kind::hashlife};
    if (request.algorithm >= kinds.size())
        throw input_error("the algorithm {} is none of LOCKSTEP_ALGORITHM_...", request.algorithm);
    return {kinds.at(request.algorithm),
            request.memory_bytes == 0 ? std::nullopt : std::optional(request.memory_bytes)};
}

}  // namespace

lockstep_status lockstep_pattern_parse(const void* contents, size_t bytes, const char* rule,
                                       const char* const* rule_folders, lockstep_pattern** pattern) {
    return call([&](Warnings& warnings) {
        required(pattern, "pattern") = nullptr;
        if (bytes == 0) throw input_error("the pattern is empty; give the contents of a pattern file");
        check_not_null(contents, "contents");
        io::InputFile file("the pattern", {static_cast<const char*>(contents), bytes});
        *pattern = new lockstep_pattern{life::read_pattern(file, overrides_of(rule, rule_folders), warnings)};
    });
}

lockstep_status lockstep_pattern_from_cells(const uint8_t* cells, size_t count, uint64_t width, uint64_t height,
                                            const char* rule, const char* const* rule_folders,
                                            lockstep_pattern** pattern) {
    return call([&](Warnings&) {
        required(pattern, "pattern") = nullptr;
        if (width == 0 || height == 0)
            throw input_error("the cells cannot be {}x{}; each side is at least 1", width, height);
        const life::Box box = box_of(0, 0, width, height);
        check_room(cells, count, height, width, "cells", "states");
        life::Pattern made = life::from_states(cells, box.width(), box.height(), overrides_of(rule, rule_folders));
        made.validate();
        *pattern = new lockstep_pattern{std::move(made)};
    });
}

lockstep_status lockstep_pattern_from_hash_soup(const char* text, const char* symmetry, const char* rule,
                                                lockstep_pattern** pattern) {
    return call([&](Warnings&) {
        required(pattern, "pattern") = nullptr;
        check_not_null(text, "text");
        life::Pattern made = life::census::hash_soup_pattern(text, text_or(symmetry, life::census::Soups().symmetry),
                                                             overrides_of(rule, nullptr));
        made.validate();
        *pattern = new lockstep_pattern{std::move(made)};
    });
}

lockstep_status lockstep_pattern_describe(const lockstep_pattern* pattern, lockstep_pattern_info* info) {
    return call([&](Warnings&) {
        const Answer answer(&required(info, "info"), "info");
        const life::Pattern& contents = required(pattern, "pattern").contents;
        const life::Box box = life::extent_of(contents).value_or(life::Box{0, 0, -1, -1});
        const life::Population population = contents.count().population;
        answer.set({.rule = pattern->rule.c_str(),
                    .generation = contents.generation,
                    .population = life::low_word(population),
                    .x = box.x0,
                    .y = box.y0,
                    .width = static_cast<std::uint64_t>(box.width()),
                    .height = static_cast<std::uint64_t>(box.height()),
                    .population_high = life::low_word(population >> 64)});
    });
}

lockstep_status lockstep_pattern_cells(const lockstep_pattern* pattern, int64_t x, int64_t y, uint64_t width,
                                       uint64_t height, uint8_t* cells, size_t count) {
    return call([&](Warnings&) {
        const life::Box box = box_of(x, y, width, height);
        check_room(cells, count, height, width, "cells", "states");
        const life::Pattern& contents = required(pattern, "pattern").contents;
        if (contents.tree)
            life::to_states(contents.tree->cells_meeting(box), box, {cells, width * height});
        else
            life::to_states(contents.cells, box, {cells, width * height});
    });
}

lockstep_status lockstep_pattern_save(const lockstep_pattern* pattern, const char* path) {
    return call([&](Warnings&) {
        const life::Pattern& contents = required(pattern, "pattern").contents;
        check_not_null(path, "path");
        const std::string name = io::lower_case(path);
        if (!name.ends_with(".rle") && !name.ends_with(".mc"))
            throw input_error("{} ends in neither .rle nor .mc", io::printable(path));
        io::OutputFile file(path);
        name.ends_with(".mc") ? life::write_macrocell(file, contents) : life::write_rle(file, contents);
        file.commit();
    });
}

void lockstep_pattern_free(lockstep_pattern* pattern) {
    delete pattern;
}

lockstep_status lockstep_life(lockstep_device* device, const lockstep_life_request* request,
                              const lockstep_options* options, lockstep_pattern** end, lockstep_life_result* result) {
    return call([&](Warnings& warnings) {
        required(end, "end") = nullptr;
        const Answer answer(result, "result");
        const lockstep_life_request wanted = read_struct(request, "request");
        const life::Pattern& start = required(wanted.start, "start").contents;
        const Job job(device, options, warnings);
        life::Result outcome = life::run({start, algorithm_of(wanted)}, {wanted.generations}, job.execution());
        life::Pattern cells = outcome.universe.clock().including([&] { return outcome.universe.copy(); });
        answer.set(job.finish(outcome.report(),
                              lockstep_life_result{.hashed_generations = outcome.universe.hashed_generations()}));
        *end = new lockstep_pattern{std::move(cells)};
    });
}

size_t lockstep_objects_count(const lockstep_objects* objects) {
    return objects != nullptr ? objects->rows.size() : 0;
}

lockstep_status lockstep_objects_describe(const lockstep_objects* objects, size_t index, lockstep_object_info* info) {
    return call([&](Warnings&) {
        const Answer answer(&required(info, "info"), "info");
        const auto& rows = required(objects, "objects").rows;
        if (index >= rows.size())
            throw input_error("index is {}, and the list has {}", index, io::counted(rows.size(), "kind"));
        const auto& [apgcode, count, first_soup] = rows[index];
        answer.set({.apgcode = apgcode.c_str(), .count = count, .first_soup = first_soup});
    });
}

void lockstep_objects_free(lockstep_objects* objects) {
    delete objects;
}

lockstep_status lockstep_pattern_analyze(const lockstep_pattern* pattern, uint64_t generations,
                                         const lockstep_options* options, lockstep_objects** objects,
                                         lockstep_analysis* result) {
    using life::analysis::Analysis, life::analysis::Kind;
    static_assert(static_cast<int>(Kind::unresolved) == LOCKSTEP_KIND_UNRESOLVED &&
                  static_cast<int>(Kind::grows) == LOCKSTEP_KIND_GROWS);
    return call([&](Warnings& warnings) {
        required(objects, "objects") = nullptr;
        const Answer answer(result, "result");
        const runtime::Execution execution = execution_of(options);
        if (execution.verify) warnings.emplace_back("nothing was compared, because an analysis runs on no device");
        const Analysis found = life::analysis::analyze(required(pattern, "pattern").contents,
                                                       generations == 0 ? Analysis::standard_generations : generations,
                                                       execution.progress);
        lockstep_objects list;
        for (const auto& object : found.emits.empty() ? found.census : found.emits)
            list.rows.push_back({object.apgcode, object.count});
        const life::Point moves = found.displacement.value_or(life::Point{});
        answer.set({.compute_seconds = found.seconds,
                    .kind = static_cast<std::uint64_t>(found.kind),
                    .generation = found.generation,
                    .lifespan = found.lifespan.value_or(0),
                    .period = found.period.value_or(0),
                    .dx = moves.x,
                    .dy = moves.y,
                    .growth = found.growth.value_or(0),
                    .heat = found.heat.value_or(0),
                    .volatility = found.volatility.value_or(0)});
        *objects = new lockstep_objects(std::move(list));
    });
}

lockstep_status lockstep_census(lockstep_device* device, const lockstep_census_request* request,
                                const lockstep_options* options, lockstep_objects** objects,
                                lockstep_census_result* result) {
    return call([&](Warnings& warnings) {
        required(objects, "objects") = nullptr;
        const Answer answer(result, "result");
        const lockstep_census_request wanted = read_struct(request, "request");
        const life::census::Soups standard;
        const life::census::Soups soups{text_or(wanted.seed, standard.seed), text_or(wanted.rule, standard.rule),
                                        text_or(wanted.symmetry, standard.symmetry)};
        const Job job(device, options, warnings);
        const auto [tally, report] = life::census::take_census({soups, wanted.first, wanted.soups}, job.execution());
        auto list = std::make_unique<lockstep_objects>(lockstep_objects{tally.rows(), tally.unresolved});
        answer.set(job.finish(report, lockstep_census_result{.objects = tally.total(),
                                                             .unresolved = list->unresolved.data(),
                                                             .unresolved_count = list->unresolved.size()}));
        *objects = list.release();
    });
}
