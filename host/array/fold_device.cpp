// Reductions and scans. A piece that does not span the axis is an aligned block of 2^k places along it, and so a whole
// subtree: how a job is cut never changes its order.

#include "array/feed.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/format.h>

#include <bit>
#include <deque>

namespace lockstep::array {
namespace {

using Bytes = std::vector<std::byte>;

struct Piece {
    std::uint64_t outer, length, inner;

    [[nodiscard]] std::uint64_t count() const { return outer * length * inner; }
    [[nodiscard]] Piece groups() const { return {outer, runtime::divide_up<std::uint64_t>(length, 8), inner}; }
};

/// A call of a generated function with those of `a` and `b` that it uses.
std::string call(std::string_view name, const formula::Formula& formula) {
    std::vector<char> arguments;
    for (const formula::Parameter& parameter : formula.parameters) arguments.push_back("ab"[parameter.variable]);
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

class Folder {
public:
    Folder(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock)
        : plan_(plan), fold_(*plan.fold), device_(device), sink_(sink), clock_(clock),
          partial_(held_as(plan.formula.type())),
          program_(device, "array/fold.cl",
                   {{"formula", &plan.formula}, {"combine", &fold_.combine}, {"finish", &fold_.finish}},
                   plan.result.type, count_of(plan.shape)),
          piece_(program_.piece(plan.arrays.size() + 8, plan.max_piece)), feed_(plan, device, program_, piece_, clock),
          output_(device), uploaded_(device), unused_(device) {
        program_.define("PARTIAL", tag_of(partial_));
        program_.define("VALUE_MASK", partial_ == Type::f32 ? "int" : "long");
        program_.define("COMBINE(a, b)", call("combine", fold_.combine));
        program_.define("FINISH(a, b)", call("finish", fold_.finish));
        program_.define("SCAN", fold_.scan ? "1" : "0");
        fold_kernel_ = program_.kernel("fold");
        if (fold_.scan) spread_kernel_ = program_.kernel("spread");
    }

    void run(const runtime::Progress& progress) {
        const std::uint64_t slab = fold_.length * fold_.inner, total = fold_.outer * slab;
        const std::uint64_t width = std::min(fold_.inner, piece_), rows = std::bit_floor(piece_ / width);
        std::vector<Stack> stacks(runtime::divide_up(fold_.inner, width));
        for (std::uint64_t first = 0; first < total;) {
            progress.report(static_cast<double>(first) / static_cast<double>(total));
            const std::uint64_t row = first % slab / fold_.inner, column = first % fold_.inner;
            const Piece piece =
                slab <= piece_ ? Piece{std::min(piece_, total - first) / slab, fold_.length, fold_.inner}
                               : Piece{1, std::min(rows, fold_.length - row), std::min(width, fold_.inner - column)};
            feed_.load(first, piece.count());
            process(piece, row, stacks[column / width]);
            first += piece.count();
        }
    }

private:
    /// A subtree of whole pieces. Its totals wait on the host, so that no shape can exhaust the device.
    struct Block {
        std::uint64_t pieces;
        Bytes total;
        Bytes so_far;  ///< for a scan: from the start of the axis to the block's end
    };
    using Stack = std::vector<Block>;

    void process(const Piece& piece, std::uint64_t row, Stack& stack) {
        std::vector<Piece> shapes{piece};
        do {
            const std::size_t level = shapes.size() - 1;
            if (levels_.size() == level) levels_.emplace_back(device_);
            levels_[level].reserve(shapes.back().groups().count() * bytes_of(partial_));
            launch(*fold_kernel_, shapes.back(), levels_[level], level == 0 ? nullptr : &levels_[level - 1], 0);
            shapes.push_back(shapes.back().groups());
        } while (shapes.back().length > 1);
        Staging& top = levels_[shapes.size() - 2];
        const std::uint64_t lines = shapes.back().count();
        const bool ends_axis = row + piece.length == fold_.length;
        if (!fold_.scan && row == 0 && ends_axis) return finish(top, lines);

        Bytes total = fold_.scan && ends_axis ? Bytes() : download(top, lines);
        if (fold_.scan) {
            if (row != 0) top.upload({stack.back().so_far});
            spread(shapes, row);
        }
        if (!ends_axis) return push(stack, std::move(total));
        if (!fold_.scan) {
            for (; !stack.empty(); stack.pop_back()) total = joined(stack.back().total, total);
            top.upload({total});
            finish(top, lines);
        }
        stack.clear();
    }

    void push(Stack& stack, Bytes total) {
        Block block{1, std::move(total)};
        for (; !stack.empty() && stack.back().pieces == block.pieces; stack.pop_back())
            block = {2 * block.pieces, joined(stack.back().total, block.total)};
        if (fold_.scan) block.so_far = stack.empty() ? block.total : joined(stack.back().so_far, block.total);
        stack.push_back(std::move(block));
    }

    void spread(const std::vector<Piece>& shapes, std::uint64_t before) {
        const std::size_t bytes = shapes.front().count() * bytes_of(plan_.result.type);
        output_.reserve(bytes);
        for (std::size_t level = shapes.size() - 1; level-- > 0;)
            launch(*spread_kernel_, shapes[level], levels_[level], level == 0 ? nullptr : &levels_[level - 1], before);
        output_.drain(bytes, clock_, sink_);
    }

    void finish(Staging& totals, std::uint64_t lines) {
        const std::size_t bytes = lines * bytes_of(plan_.result.type);
        output_.reserve(bytes);
        launch(*fold_kernel_, {1, 1, lines}, unused_, &totals, fold_.length);
        output_.drain(bytes, clock_, sink_);
    }

    Bytes joined(const Bytes& left, const Bytes& right) {
        const std::uint64_t lines = left.size() / bytes_of(partial_);
        uploaded_.upload({left, right});
        launch(*fold_kernel_, {1, 2, lines}, levels_.front(), &uploaded_, 0);
        return download(levels_.front(), lines);
    }

    Bytes download(Staging& totals, std::uint64_t lines) const {
        Bytes bytes(lines * bytes_of(partial_));
        totals.buffer().read(bytes);
        return bytes;
    }

    /// `upper` has a value for each group of `shape`. Without `lower`, the members come from the formula.
    void launch(const runtime::Kernel& kernel, const Piece& shape, Staging& upper, Staging* lower, std::uint64_t last) {
        Launch launch;
        feed_.add_to(
            launch.add(output_.buffer()).add(upper.buffer()).add((lower != nullptr ? *lower : unused_).buffer()));
        for (const std::uint64_t size : {shape.groups().count(), shape.length, shape.inner})
            launch.add_scalar(size, program_.index_bytes());
        launch.add(lower == nullptr ? 1 : 0).add(last).run(kernel, program_.grid(shape.groups().count()));
    }

    const MapPlan& plan_;
    const FoldPlan& fold_;
    runtime::Device& device_;
    Sink& sink_;
    runtime::ComputeClock& clock_;
    Type partial_;
    Program program_;
    std::uint64_t piece_;
    Feed feed_;
    std::optional<runtime::Kernel> fold_kernel_, spread_kernel_;
    std::deque<Staging> levels_;  ///< the totals of groups of 8, 64, 512 ... elements
    Staging output_, uploaded_, unused_;
};

}  // namespace

void fold_on_device(const MapPlan& plan, runtime::Device& device, Sink& sink, runtime::ComputeClock& clock,
                    const runtime::Progress& progress) {
    Folder(plan, device, sink, clock).run(progress);
}

}  // namespace lockstep::array
