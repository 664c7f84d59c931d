#include "explorer/routes.hpp"
#include "explorer/wording.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/analysis.hpp"
#include "life/editing.hpp"
#include "life/formats/read.hpp"
#include "life/formats/write.hpp"
#include "life/picture.hpp"
#include "life/soup.hpp"

#include <algorithm>

namespace lockstep::explorer {
namespace {

using namespace life;

constexpr std::int64_t max_coordinate = std::int64_t{1} << 53;
constexpr std::uint64_t max_generations_a_frame = max_coordinate;

Json to_json(const Box& box) {
    return {box.x0, box.y0, box.x1, box.y1};
}

/// As 0xRRGGBB.
Json colours_of(const Rule& rule) {
    Json colours;
    for (const io::Rgb colour : state_colours(rule))
        colours.push_back(colour.red << 16 | colour.green << 8 | colour.blue);
    return colours;
}

/// Every call that changes the pattern answers with this.
Json describe(LifeDocument& document) {
    Universe& universe = document.universe();
    const Automaton& automaton = universe.automaton();
    const CellCount count = universe.count();
    return {{"generation", std::to_string(universe.generation())},  // may be past what the page's numbers hold
            {"population", count.population <= max_coordinate ? Json(static_cast<std::uint64_t>(count.population))
                                                              : Json(static_cast<double>(count.population))},
            {"box", count.box ? to_json(*count.box) : Json()},
            {"rule", automaton.rule.name},
            {"states", automaton.rule.states},
            {"suffix", automaton.grid.suffix()},
            {"width", automaton.grid.width},
            {"height", automaton.grid.height},
            {"isEdited", document.is_edited()},
            {"canUndo", document.can_undo()},
            {"canRedo", document.can_redo()}};
}

void send_state(const Work& work, const std::vector<std::string>& warnings = {}) {
    Json head = describe(work.workbench.life());
    const LifeDocument::Origin& origin = work.workbench.life().origin();
    head.update({{"warnings", for_page(warnings)}, {"id", origin.id}, {"label", origin.label}});
    work.reply.send(head);
}

Overrides rule_given(const Work& work) {
    return {.rule = work.call.text("rule"),
            .rule_folders = work.workbench.rule_folders(),
            .rule_at_hand = work.workbench.life().inline_rule()};
}

LifeDocument::Action action_of(const Call& call) {
    return call.has("action") ? call.integer<std::uint64_t>("action", 0, max_coordinate) : 0;
}

void start(const Work& work, Pattern pattern, const std::vector<std::string>& warnings = {}) {
    const auto optional_text = [&](const char* name) { return work.call.has(name) ? work.call.text(name) : ""; };
    work.workbench.life().start(std::move(pattern), {optional_text("id"), optional_text("label")},
                                action_of(work.call));
    send_state(work, warnings);
}

/// A byte a block: a cell's state, or a density in 255ths that is 0 only where there is no cell at all.
std::vector<std::uint8_t> to_bytes(const std::vector<std::uint32_t>& values, unsigned shift) {
    const unsigned area_bits = std::min(2 * shift, 63U);
    const std::uint64_t scale = shift == 0 ? 1 : 255;
    const std::uint64_t rounding = (std::uint64_t{1} << area_bits) - 1;
    std::vector<std::uint8_t> bytes(values.size());
    std::ranges::transform(values, bytes.begin(), [=](std::uint32_t value) {
        return static_cast<std::uint8_t>((value * scale + rounding) >> area_bits);
    });
    return bytes;
}

}  // namespace

void life_frame(const Work& work) {
    const Call& call = work.call;
    const Window window{
        {call.integer("left", -max_coordinate, max_coordinate), call.integer("top", -max_coordinate, max_coordinate)},
        call.integer("columns", 1U, Window::max_side),
        call.integer("rows", 1U, Window::max_side),
        call.integer("shift", 0U, Window::max_shift)};
    const auto generations = call.integer<std::uint64_t>("generations", 0, max_generations_a_frame);
    window.validate();

    LifeDocument& document = work.workbench.life();
    document.universe();  // moving the cells onto the device is no part of its rate
    const runtime::ComputeClock clock(work.workbench.target());
    const std::uint64_t advanced = document.advance(generations, action_of(call));
    const double seconds = clock.seconds();
    Json head = describe(document);
    head.update(
        {{"advanced", advanced}, {"seconds", seconds}, {"colours", colours_of(document.universe().automaton().rule)}});
    const std::vector<std::uint8_t> bytes = to_bytes(document.universe().window_values(window), window.shift);
    work.reply.send_array(head, std::span(bytes));
}

void life_open(const Work& work) {
    io::InputFile file(io::printable(work.call.text("name")), work.call.attachment());
    std::vector<std::string> warnings;
    Pattern pattern = read_pattern(file, {.rule_folders = work.workbench.rule_folders()}, warnings);
    start(work, std::move(pattern), warnings);
}

void life_soup(const Work& work) {
    const Call& call = work.call;
    const Soup soup{call.integer<std::int64_t>("width", 1, Grid::max_side),
                    call.integer<std::int64_t>("height", 1, Grid::max_side), call.real("density"),
                    call.integer<std::uint64_t>("seed", 0, max_coordinate)};
    const Overrides overrides = rule_given(work);
    check_editable({{soup.automaton(overrides).rule, {soup.width, soup.height}}});
    start(work, make_soup(soup, overrides, work.execution()));
}

void life_empty(const Work& work) {
    const Automaton automaton =
        Overrides{.rule_folders = work.workbench.rule_folders(), .rule_at_hand = work.workbench.life().inline_rule()}
            .apply(work.call.text("rule"));
    start(work, {automaton, Cells(automaton.rule.states)});
}

void life_draw(const Work& work) {
    const std::vector<std::int64_t> coordinates = work.call.integers("cells");
    if (coordinates.size() % 2 != 0) throw input_error("the cells must be pairs of x and y");
    std::vector<Point> cells;
    for (std::size_t i = 0; i < coordinates.size(); i += 2) cells.push_back({coordinates[i], coordinates[i + 1]});
    work.workbench.life().draw(cells, work.call.integer("state", 0U, 255U), action_of(work.call));
    send_state(work);
}

void life_rule(const Work& work) {
    LifeDocument& document = work.workbench.life();
    const std::string before = document.universe().automaton().name();
    const Automaton automaton = rule_given(work).apply(before);
    if (automaton.name() == before) return send_state(work);
    check_editable({automaton});
    auto [pattern, lost] = transferred(document.universe().copy(), automaton);
    pattern.validate();
    if (lost != 0 && !work.call.flag("deleting"))
        return work.reply.send({{"wouldDelete", lost}, {"universe", automaton.name()}});
    document.edit(std::move(pattern), action_of(work.call));
    send_state(work);
}

void life_restart(const Work& work) {
    work.workbench.life().restart(action_of(work.call));
    send_state(work);
}

void life_undo(const Work& work) {
    work.workbench.life().undo();
    send_state(work);
}

void life_redo(const Work& work) {
    work.workbench.life().redo();
    send_state(work);
}

void life_recall(const Work& work) {
    if (work.workbench.life().recall(work.call.text("id"), action_of(work.call))) return send_state(work);
    work.reply.send({{"id", ""}});
}

void life_rle(const Work& work) {
    std::string text;
    io::OutputFile file("the pattern", text);
    const Snapshot pattern = work.workbench.life().universe().snapshot();
    const bool is_macrocell = is_best_as_macrocell(pattern);
    is_macrocell ? write_macrocell(file, pattern) : write_rle(file, pattern);
    work.reply.send({{"format", is_macrocell ? "mc" : "rle"}}, text);
}

void life_analyze(const Work& work) {
    using analysis::Analysis;
    Universe& universe = work.workbench.life().universe();
    const Analysis found = analysis::analyze(universe.copy(), Analysis::standard_generations, work.progress);
    Json objects = Json::array();
    for (const auto& [apgcode, count, name] : found.emits.empty() ? found.census : found.emits)
        objects.push_back({{"apgcode", apgcode}, {"count", count}, {"name", name}});
    work.reply.send({{"summary", found.summary()},
                     {"objects", std::move(objects)},
                     {"ahead", found.lifespan ? found.generation - universe.generation() : 0},
                     {"ash", found.ash ? to_json(*found.ash) : Json()}});
}

}  // namespace lockstep::explorer
