// Reductions and scans. A piece that does not span the axis is an aligned block of 2^k places along it, and so a whole
// subtree: how a job is cut never changes its order.

#include "array/broadcast.hpp"
#include "array/loop_pacer.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/quirks.hpp"

#include <fmt/format.h>

#include <bit>

namespace lockstep::array {
namespace {

using Bytes = std::vector<std::byte>;

/// The elements of a piece, or the nodes on one level of its tree. The middle axis is the one that is reduced.
struct Box {
    std::uint64_t outer, length, inner;

    [[nodiscard]] std::uint64_t count() const { return outer * length * inner; }
    /// The level above, whose nodes each join `fan` of these.
    [[nodiscard]] Box above(std::uint64_t fan) const { return {outer, runtime::divide_up(length, fan), inner}; }
};

/// A call of a generated function with those of `a` and `b` that it uses.
std::string call(std::string_view name, const formula::Formula& formula) {
    std::vector<char> arguments;
    for (const formula::Parameter& parameter : formula.parameters) arguments.push_back("ab"[parameter.variable]);
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

/// In order, one work-item walks along the whole of a piece's axis, which must be short enough for one launch.
std::uint64_t largest_piece(const MapPlan& plan, const runtime::DeviceInfo& info) {
    const ReductionPlan& reduction = *plan.reduction;
    const std::uint64_t cost = plan.formula.cost() + reduction.combine.cost() + 16;
    const unsigned slowdown = std::max(slowdown_of(plan.formula, info), slowdown_of(reduction.combine, info));
    const std::uint64_t instructions =
        (std::uint64_t{1} << (info.type == runtime::DeviceType::cpu ? 28 : 21)) / slowdown;
    const std::uint64_t steps = std::min<std::uint64_t>(instructions, runtime::max_loop_passes(info)) / cost + 1;
    return reduction.in_order && reduction.length > steps ? std::min(plan.max_piece, steps * reduction.inner)
                                                          : plan.max_piece;
}

/// The members that a node joins in one launch: of array/reduce.cl, and of array/reduce_rows.cl.
constexpr std::uint64_t group_fan = 8, block_fan = 8192;

bool loops(const MapPlan& plan) {
    return plan.formula.has(formula::Operation::loop) || plan.reduction->combine.has(formula::Operation::loop);
}

/// A short row would leave most of a block's lanes idle. A work-item evaluates the formula many times in a block, which
/// is too often for one that loops.
std::uint64_t fan_of(const MapPlan& plan, const runtime::Device& device) {
    const ReductionPlan& reduction = *plan.reduction;
    const bool may_take_long =
        loops(plan) || (plan.formula.cost() + reduction.combine.cost()) * 64 > runtime::max_loop_passes(device.info());
    const std::uint64_t shortest = device.shape() == runtime::Shape::cpu ? 32 : 64;
    return reduction.inner == 1 && reduction.length >= shortest && !may_take_long ? block_fan : group_fan;
}

class Reducer {
public:
    Reducer(const MapPlan& plan, runtime::Device& device, const Sink& sink, const runtime::Progress& progress)
        : plan_(plan), reduction_(*plan.reduction), device_(device), progress_(progress), pacer_(device, loops(plan)),
          partial_(held_as(plan.formula.type())), fan_(fan_of(plan, device)),
          program_(device,
                   reduction_.in_order ? "array/in_order.cl"
                   : fan_ == block_fan ? "array/reduce_rows.cl"
                                       : "array/reduce.cl",
                   {{"formula", &plan.formula}, {"combine", &reduction_.combine}, {"finish", &reduction_.finish}},
                   plan.result.type, Broadcast::places(plan, sink),
                   reduction_.in_order ? std::optional(1U)
                   : commutes()        ? lanes_for_narrow_inputs(plan.formula, device)
                                       : std::nullopt),
          piece_size_(piece_size_for(sink)), width_(std::min(reduction_.inner, piece_size_)),
          broadcast_(plan, device, program_, piece_size_, sink), stacks_(runtime::divide_up(reduction_.inner, width_)),
          pair_(device), unused_(device) {
        program_.define("PARTIAL", tag_of(partial_));
        program_.define("VALUE_MASK", partial_ == Type::f32 ? "int" : "long");
        program_.define("COMBINE(a, b)", call("combine", reduction_.combine));
        program_.define("FINISH(a, b)", call("finish", reduction_.finish));
        program_.define("SCAN", reduction_.scan ? "1" : "0");
        program_.define("SEEKS", seeks() ? "1" : "0");
        program_.define("COMMUTES", commutes() ? "1" : "0");
        program_.define("NAN_WINS", reduction_.place == Reduction::Place::of_first ? "1" : "0");
        program_.define("BRIEF", plan.formula.cost() <= brief_cost && plan.arrays.size() <= 4 ? "1" : "0");
        up_sweep_ = program_.kernel(reduction_.in_order ? "in_order" : "up_sweep");
        if (reduction_.scan && !reduction_.in_order) down_sweep_ = program_.kernel("down_sweep");
    }

    StreamJob job(Sink& sink) {
        return {
            .slices = count_of(plan_.shape),
            .inputs = broadcast_.inputs(),
            .outputs = {&sink},
            .piece_at =
                [this](std::uint64_t first) {
                    return Piece{first, box_at(first).count()};
                },
            .compute =
                [this](const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
                    const Operands operands{piece.first, inputs, outputs[0],
                                            progress_.step(piece.first, count_of(plan_.shape))};
                    reduction_.in_order ? join_in_order(operands) : reduction_.scan ? scan(operands) : reduce(operands);
                },
            .stores_exactly = true};
    }

private:
    /// The arrays of the piece that starts at the element `first`.
    struct Operands {
        std::uint64_t first;
        DeviceArrays inputs;
        DeviceArray& output;
        runtime::Progress progress;
    };

    /// The nodes on one level of the tree: their totals, and their places if the result is one.
    struct Nodes {
        explicit Nodes(runtime::Device& device) : totals(device), places(device) {}

        DeviceArray totals, places;
    };
    struct NodesOnHost {
        Bytes totals, places;
    };

    /// A subtree of whole pieces. Its root waits on the host, so that no shape can exhaust the device.
    struct Subtree {
        std::uint64_t pieces;
        NodesOnHost root;
        NodesOnHost prefix;  ///< for a scan: the total from the start of the axis to the subtree's end
    };
    using Stack = std::vector<Subtree>;

    [[nodiscard]] bool commutes() const { return fan_ == block_fan && reduction_.commutes && !reduction_.scan; }
    [[nodiscard]] bool seeks() const { return reduction_.place != Reduction::Place::none; }

    [[nodiscard]] std::uint64_t piece_size_for(const Sink& sink) const {
        const std::uint64_t most = largest_piece(plan_, device_.info());
        const std::uint64_t streamed = program_.piece_size(plan_.arrays.size() + 8, most);
        const bool stays = !reduction_.in_order && Broadcast::stays(plan_, sink, streamed);
        return stays ? program_.resident_piece_size(most) : streamed;
    }

    /// An element's place along the axis.
    [[nodiscard]] std::uint64_t row_of(std::uint64_t element) const {
        return element / reduction_.inner % reduction_.length;
    }

    [[nodiscard]] Box box_at(std::uint64_t first) const {
        const std::uint64_t length = reduction_.length, inner = reduction_.inner, slab = length * inner;
        if (slab <= piece_size_) return {std::min(piece_size_ / slab, reduction_.outer - first / slab), length, inner};
        return {1, std::min(std::bit_floor(piece_size_ / width_), length - row_of(first)),
                std::min(width_, inner - first % inner)};
    }

    void join_in_order(const Operands& piece) {
        const Box box = box_at(piece.first);
        const std::uint64_t row = row_of(piece.first), lines = box.outer * box.inner;
        const bool ends_axis = row + box.length == reduction_.length;
        Stack& stack = stacks_[piece.first % reduction_.inner / width_];
        row == 0 ? resize(pair_, lines) : assign(pair_, stack.back().root);
        if (reduction_.scan || ends_axis)
            piece.output.resize({plan_.result.type, {reduction_.scan ? box.count() : lines}});
        LineWalk walk{.length = box.length, .inner = box.inner, .preceding = row, .whole_length = reduction_.length};
        for (; walk.end_line < lines; walk.first_line = walk.end_line) {
            walk.end_line = std::min(lines, walk.first_line + std::max(pacer_.least(), pacer_.size() / box.length));
            walk_lines(piece, walk);
        }
        stack.clear();
        if (!ends_axis) stack.push_back({0, to_host(pair_)});
    }

    /// Takes some lines through the piece. A step of too few lines to fill the device takes as long as a full one.
    void walk_lines(const Operands& piece, LineWalk walk) {
        const std::uint64_t lines = walk.end_line - walk.first_line, a_step = std::max(lines, pacer_.least());
        const runtime::Grid grid{{lines}, {device_.shape() == runtime::Shape::cpu && lines < 4096 ? 1U : 64U}};
        for (; walk.to < walk.length; walk.from = walk.to) {
            walk.to = std::min(walk.length, walk.from + runtime::divide_up(pacer_.size(), a_step));
            KernelArguments arguments;
            broadcast_.add_to(arguments.add(piece.output).add(piece.output.origin()).add(pair_.totals), piece.inputs,
                              piece.first);
            pacer_.launch((walk.to - walk.from) * a_step, piece.progress,
                          [&] { arguments.add(walk).launch(*up_sweep_, grid); });
        }
    }

    /// The piece's levels, from its elements up to the last one below the roots.
    [[nodiscard]] std::vector<Box> levels_of(const Operands& piece) {
        std::vector<Box> boxes{box_at(piece.first)};
        while (boxes.back().length > fan_) boxes.push_back(boxes.back().above(fan_));
        while (levels_.size() < boxes.size()) levels_.emplace_back(device_);
        return boxes;
    }

    /// Computes the nodes above each of the levels.
    void climb(const Operands& piece, std::span<const Box> boxes) {
        for (std::size_t level = 0; level < boxes.size(); ++level) {
            resize(levels_[level], boxes[level].above(fan_).count());
            launch(*up_sweep_, piece, boxes[level], levels_[level], below(level));
        }
    }

    void reduce(const Operands& piece) {
        const std::vector<Box> boxes = levels_of(piece);
        const std::size_t top = boxes.size() - 1;
        if (boxes.front().length == reduction_.length) {
            climb(piece, std::span(boxes).first(top));
            return finish(piece, boxes.back(), below(top));
        }
        climb(piece, boxes);
        Stack& stack = stacks_[piece.first % reduction_.inner / width_];
        NodesOnHost root = to_host(levels_[top]);
        if (row_of(piece.first) + boxes.front().length < reduction_.length) return push(piece, stack, std::move(root));
        for (; !stack.empty(); stack.pop_back()) root = combined(piece, stack.back().root, root);
        assign(pair_, root);
        finish(piece, {1, 1, boxes.back().inner}, &pair_);
    }

    void scan(const Operands& piece) {
        const std::vector<Box> boxes = levels_of(piece);
        const std::size_t top = boxes.size() - 1;
        const std::uint64_t row = row_of(piece.first);
        const bool ends_axis = row + boxes.front().length == reduction_.length;
        climb(piece, std::span(boxes).first(ends_axis ? top : top + 1));  // only later pieces need the roots
        NodesOnHost root = ends_axis ? NodesOnHost() : to_host(levels_[top]);

        Stack& stack = stacks_[piece.first % reduction_.inner / width_];
        row == 0 ? resize(levels_[top], boxes.back().above(fan_).count()) : assign(levels_[top], stack.back().prefix);
        piece.output.resize({plan_.result.type, {boxes.front().count()}});
        for (std::size_t level = boxes.size(); level-- > 0;)
            launch(*down_sweep_, piece, boxes[level], levels_[level], below(level));
        ends_axis ? stack.clear() : push(piece, stack, std::move(root));
    }

    /// Subtrees of equal size merge, as the digits of a binary counter carry.
    void push(const Operands& piece, Stack& stack, NodesOnHost root) {
        Subtree tree{1, std::move(root)};
        for (; !stack.empty() && stack.back().pieces == tree.pieces; stack.pop_back())
            tree = {2 * tree.pieces, combined(piece, stack.back().root, tree.root)};
        if (reduction_.scan) tree.prefix = stack.empty() ? tree.root : combined(piece, stack.back().prefix, tree.root);
        stack.push_back(std::move(tree));
    }

    /// Joins the last level, and makes the output of its roots.
    void finish(const Operands& piece, const Box& box, const Nodes* members) {
        piece.output.resize({plan_.result.type, {box.outer * box.inner}});
        launch(*up_sweep_, piece, box, unused_, members, reduction_.length);
    }

    NodesOnHost combined(const Operands& piece, const NodesOnHost& left, const NodesOnHost& right) {
        const std::uint64_t lines = left.totals.size() / bytes_of(partial_);
        assign(pair_, left, right);
        resize(levels_.front(), lines);
        launch(*up_sweep_, piece, {1, 2, lines}, levels_.front(), &pair_);
        return to_host(levels_.front());
    }

    void resize(Nodes& nodes, std::uint64_t count) const {
        nodes.totals.resize({partial_, {count}});
        if (seeks()) nodes.places.resize({Type::i64, {count}});
    }

    void assign(Nodes& nodes, const NodesOnHost& first, const NodesOnHost& second = {}) const {
        const auto join = [](DeviceArray& array, Type type, const Bytes& front, const Bytes& back) {
            array.assign({type, {(front.size() + back.size()) / bytes_of(type)}}, [&](std::span<std::byte> to) {
                std::ranges::copy(back, std::ranges::copy(front, to.begin()).out);
            });
        };
        join(nodes.totals, partial_, first.totals, second.totals);
        if (seeks()) join(nodes.places, Type::i64, first.places, second.places);
    }

    static NodesOnHost to_host(const Nodes& nodes) { return {nodes.totals.to_host(), nodes.places.to_host()}; }

    [[nodiscard]] const Nodes* below(std::size_t level) const { return level == 0 ? nullptr : &levels_[level - 1]; }

    [[nodiscard]] runtime::Grid grid_for(const Box& box, std::uint64_t nodes) const {
        if (fan_ == group_fan) return program_.grid(nodes);
        if (program_.lanes() > 1)
            return {{runtime::divide_up(nodes, std::max<std::uint64_t>(block_fan / box.length, 1))}, {1}};
        const runtime::Extent wanted{reduction_.length > 1024 ? 256U : 32U};
        const runtime::Extent team = up_sweep_->fit(down_sweep_ ? down_sweep_->fit(wanted) : wanted);
        return {{nodes * team.x}, team};
    }

    /// `upper` is the level above `box`. Without `lower`, the members come from the formula.
    void launch(const runtime::Kernel& kernel, const Operands& piece, const Box& box, const Nodes& upper,
                const Nodes* lower, std::uint64_t finished = 0) {
        const Nodes& members = lower != nullptr ? *lower : unused_;
        const auto queue = [&](std::uint64_t first, std::uint64_t end) {
            KernelArguments arguments;
            arguments.add(piece.output).add(piece.output.origin()).add(upper.totals).add(members.totals);
            if (seeks()) arguments.add(upper.places).add(members.places);
            broadcast_.add_to(arguments, piece.inputs, piece.first);
            arguments.add(TreeLevel{first, end, box.length, box.inner, lower == nullptr ? 1U : 0U, finished,
                                    row_of(piece.first)});
            arguments.launch(kernel, grid_for(box, end - first));
        };
        const std::uint64_t nodes = box.above(fan_).count();
        // Nodes are independent, so a level that evaluates loops may be cut wherever a vector ends.
        const bool is_paced = lower == nullptr ? loops(plan_) : reduction_.combine.has(formula::Operation::loop);
        if (!is_paced) return queue(0, nodes);
        for (std::uint64_t first = 0, end = 0; first < nodes; first = end) {
            end = std::min(nodes, first + pacer_.size() / group_fan);
            pacer_.launch((end - first) * group_fan, piece.progress, [&] { queue(first, end); });
        }
    }

    const MapPlan& plan_;
    const ReductionPlan& reduction_;
    runtime::Device& device_;
    const runtime::Progress& progress_;
    LoopPacer pacer_;
    Type partial_;
    std::uint64_t fan_;
    Program program_;
    std::uint64_t piece_size_, width_;  ///< the most elements in a piece, and on its inner axis
    Broadcast broadcast_;
    std::vector<Stack> stacks_;  ///< one for each `width_` places on the inner axis
    std::optional<runtime::Kernel> up_sweep_, down_sweep_;
    std::vector<Nodes> levels_;  ///< above the elements, from the lowest
    Nodes pair_, unused_;
};

}  // namespace

void reduce_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                      const runtime::Progress& progress) {
    Reducer reducer(plan, device, sink, progress);
    stream(reducer.job(sink), device, clock, progress);
}

}  // namespace lockstep::array
