#include "explorer/guard.hpp"
#include "explorer/routes.hpp"
#include "explorer/wording.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/analysis.hpp"
#include "life/editing.hpp"
#include "life/formats/read.hpp"
#include "life/formats/write.hpp"
#include "life/picture.hpp"
#include "life/quadtree.hpp"
#include "life/rules/rule_file.hpp"
#include "life/soup.hpp"

#include <algorithm>

namespace lockstep::explorer {
namespace {

using namespace life;

constexpr std::int64_t max_coordinate = std::int64_t{1} << 53;
constexpr std::uint64_t max_generations_a_frame = max_coordinate;
/// A larger drawing would hold up the next stroke, and is written when the tab is idle.
constexpr std::uint64_t max_bytes_kept_at_once = 1 << 20;
/// Beyond these, finding the colours of shrunk cells would take a large part of a second.
constexpr std::uint64_t max_coloured_cells = 1 << 24, max_coloured_tiles = 1 << 17;

/// Brian Silverman's rule, with the colours that Golly gives it, so that the menus need no rule file.
constexpr std::string_view wire_world = R"(@RULE WireWorld
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
var a={0,1,2,3}
var b=a
var c=a
var d=a
var e=a
var f=a
var g=a
var h=a
var i={0,2,3}
var j=i
var k=i
var l=i
var m=i
var n=i
1,a,b,c,d,e,f,g,h,2
2,a,b,c,d,e,f,g,h,3
3,1,a,i,j,k,l,m,n,1
@COLORS
0 48 48 48
1 0 128 255
2 255 255 255
3 255 128 0
)";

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
            {"population", count.population.str()},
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

void send_state(const Work& work, std::vector<std::string> warnings = {}) {
    Json head = describe(work.workbench.life());
    try {
        work.workbench.life().keep(work.workbench.drawings(), max_bytes_kept_at_once);
    } catch (const std::exception& error) {
        warnings.push_back(fmt::format("the drawing could not be kept on disk, so save it with S: {}", error.what()));
    }
    const LifeDocument::Origin& origin = work.workbench.life().origin();
    head.update({{"warnings", for_page(warnings)}, {"id", origin.id}, {"label", origin.label}});
    work.reply.send(head);
}

/// With WireWorld at hand, unless a folder has that.
Overrides known_rules(const Work& work) {
    Overrides overrides{.rule_folders = work.workbench.rule_folders()};
    if (!find_rule_file("WireWorld", overrides.rule_folders, nullptr))
        overrides.rule_at_hand = std::make_shared<RuleFile>(RuleFile{"WireWorld.rule", std::string(wire_world)});
    return overrides;
}

/// With the pattern's inline rule at hand, if it has one.
Overrides present_rules(const Work& work) {
    Overrides overrides = known_rules(work);
    const auto own = work.workbench.life().inline_rule();
    if (own && io::lower_case(work.call.text("rule")).starts_with(io::lower_case(own->inline_name)))
        overrides.rule_at_hand = own;
    return overrides;
}

Overrides rule_given(const Work& work) {
    Overrides overrides = present_rules(work);
    overrides.rule = work.call.text("rule");
    return overrides;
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

/// Where blocks hold several cells of a rule with several live states: three more bytes for each, after all the first.
void add_colours(std::vector<std::uint8_t>& bytes, Universe& universe, const Window& window) {
    if (window.shift == 0 || universe.automaton().rule.states == 2 || universe.count().population > max_coloured_cells)
        return;
    const Snapshot pattern = universe.snapshot();
    if (const Quadtree* const tree = pattern.cells->tree(); tree != nullptr && tree->tiles() > max_coloured_tiles)
        return;
    for (const io::Rgb colour : mean_colours(pattern, window))
        bytes.insert(bytes.end(), {colour.red, colour.green, colour.blue});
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
    std::uint64_t advanced = document.advance(generations, action_of(call));
    while (advanced == 0 && generations != 0 && call.flag("exactly")) {
        work.progress.report(0);
        advanced = document.advance(generations, action_of(call));
    }
    const double seconds = clock.seconds();
    Json head = describe(document);
    head.update(
        {{"advanced", advanced}, {"seconds", seconds}, {"colours", colours_of(document.universe().automaton().rule)}});
    std::vector<std::uint8_t> bytes = to_bytes(document.universe().window_values(window), window.shift);
    add_colours(bytes, document.universe(), window);
    work.reply.send_array(head, std::span(bytes));
}

void life_open(const Work& work) {
    io::InputFile file(io::printable(work.call.text("name")), work.call.attachment());
    std::vector<std::string> warnings;
    Pattern pattern = read_pattern(file, known_rules(work), warnings);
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
    const Automaton automaton = present_rules(work).apply(work.call.text("rule"));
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
    LifeDocument& document = work.workbench.life();
    const std::string id = work.call.text("id");
    if (document.recall(id, action_of(work.call)) ||
        document.recall(id, action_of(work.call), work.workbench.drawings(), known_rules(work)))
        return send_state(work);
    work.reply.send({{"id", ""}});
}

void life_drawings(const Work& work) {
    constexpr std::size_t most = 8;
    Json drawings = Json::array();
    for (const auto& [path, origin, time] : work.workbench.drawings().list()) {
        const std::chrono::duration<double> age = std::filesystem::file_time_type::clock::now() - time;
        if (drawings.size() < most)
            drawings.push_back({{"id", origin.id}, {"label", origin.label}, {"seconds", age.count()}});
    }
    work.reply.send({{"drawings", drawings}});
}

void life_rle(const Work& work) {
    constexpr std::size_t room_for_arguments = 1 << 16;
    const Snapshot pattern = work.workbench.life().universe().snapshot();
    for (const bool is_macrocell : {false, true}) {
        if (!is_macrocell && !is_drawable(pattern)) continue;
        std::string text;
        io::OutputFile file("the pattern", text);
        is_macrocell ? write_macrocell(file, pattern) : write_rle(file, pattern);
        if (is_macrocell || text.size() + room_for_arguments <= max_body_bytes)
            return work.reply.send({{"format", is_macrocell ? "mc" : "rle"}}, text);
    }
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
