#include "formula/flow.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

namespace lockstep::formula {
namespace {

/// Evaluates a formula of and, or and not for all values of the conditions that it joins.
class TruthTable {
public:
    explicit TruthTable(const Builder& builder) : builder_(builder) {}

    /// False too if there are more conditions than the table has room for.
    bool always_holds(Operand condition) { return column(condition).all() && !is_full_; }

private:
    static constexpr std::size_t max_conditions = 10, max_nodes = 100;
    using Column = std::bitset<1U << max_conditions>;

    Column column(Operand condition) {
        if (const auto known = columns_.find(condition.node); known != columns_.end()) return known->second;
        is_full_ = is_full_ || ++nodes_ > max_nodes;
        return is_full_ ? Column() : columns_[condition.node] = computed(builder_.node(condition));
    }

    Column computed(const Node& node) {
        const Operand a{node.operands[0]}, b{node.operands[1]};
        switch (node.operation) {
        case Operation::constant: return node.value.bits != 0 ? ~Column() : Column();
        case Operation::bit_and: return column(a) & column(b);
        case Operation::bit_or: return column(a) | column(b);
        case Operation::bit_xor: return column(a) ^ column(b);
        default: break;
        }
        is_full_ = is_full_ || conditions_ == max_conditions;
        Column rows;
        for (std::size_t row = 0; !is_full_ && row < rows.size(); ++row) rows[row] = (row >> conditions_ & 1) != 0;
        ++conditions_;
        return rows;
    }

    const Builder& builder_;
    std::map<std::uint32_t, Column> columns_;
    std::size_t conditions_ = 0, nodes_ = 0;
    bool is_full_ = false;
};

}  // namespace

Operand Flow::negation(Operand condition) {
    return builder_->apply(Operation::bit_xor, Type::boolean, {condition, truth(true)});
}

Operand Flow::all_of(std::span<const Operand> conditions) {
    if (conditions.empty()) return truth(true);
    Operand all = conditions.front();
    for (const Operand next : conditions.subspan(1))
        all = builder_->apply(Operation::bit_and, Type::boolean, {all, next});
    return all;
}

void Flow::forget(const std::function<bool(std::string_view)>& is_done) {
    std::erase_if(names(), [&](const auto& entry) {
        return is_done(entry.first) && (loop_names_ == nullptr || !loop_names_->contains(entry.first));
    });
}

void Flow::assume(Operand condition) {
    const Operand holds = builder_->cast(condition, Type::boolean);
    const auto known = builder_->number(holds);
    if (known && known->value.bits == 0) path_.reset();
    if (!known && path_) path_->conditions.push_back(holds);
}

void Flow::branch(Operand condition, const std::function<void()>& then, const std::function<void()>& otherwise) {
    const Operand holds = builder_->cast(condition, Type::boolean);
    std::optional<Path> other = path_;
    assume(holds);
    then();
    std::swap(other, path_);
    assume(negation(holds));
    otherwise();
    join(other);
}

/// The selects leave out the conditions that both ways share, so a loop's values do not wait for its mask.
void Flow::join(const std::optional<Path>& other) {
    if (!other) return;
    if (!path_) {
        path_ = other;
        return;
    }
    const auto [theirs, ours] =
        std::ranges::mismatch(other->conditions, path_->conditions, {}, &Operand::node, &Operand::node);
    const Operand came_there = all_of({theirs, other->conditions.end()}),
                  came_here = all_of({ours, path_->conditions.end()});
    path_->conditions.erase(ours, path_->conditions.end());
    if (negation(came_there).node != came_here.node && negation(came_here).node != came_there.node) {
        const Operand came = builder_->apply(Operation::bit_or, Type::boolean, {came_there, came_here});
        if (!TruthTable(*builder_).always_holds(came)) assume(came);
    }
    std::erase_if(names(), [&](const auto& entry) { return !other->names.contains(entry.first); });
    for (auto& [name, value] : names())
        if (const Operand there = other->names.at(name); there.node != value.node)
            value = builder_->named(builder_->select(came_there, there, value), name);
}

void Flow::jump(std::string_view label) {
    if (path_) jumps_[label].push_back(std::move(*path_));
    path_.reset();
}

void Flow::arrive(std::string_view label) {
    if (const auto arrivals = jumps_.extract(label))
        std::for_each(arrivals.mapped().rbegin(), arrivals.mapped().rend(), [&](const Path& path) { join(path); });
}

void Flow::until(std::string_view label, const std::function<void()>& body) {
    auto outer = jumps_.extract(label);
    body();
    arrive(label);
    jumps_.insert(std::move(outer));
}

/// The type of a variable that takes these values.
Type Flow::settled(const Operands& values) const {
    const Type common = builder_->common_type(values);
    return is_real(common) && std::ranges::all_of(values, &Operand::weak) ? builder_->real() : common;
}

/// After a pass. Returns whether that was compiled with the right types.
bool Flow::widen(LoopShape& shape, const Path& entry) {
    bool was_right = true;
    for (const std::string& name : shape.assigned) {
        const auto first = entry.names.find(name);
        if (first == entry.names.end()) continue;
        const Operand last = names().contains(name) ? names().at(name) : first->second;
        Operands values{first->second, last};
        const auto known = shape.types.find(name);
        if (known != shape.types.end()) values.push_back({builder_->literal({known->second, {}}).node});
        const Type type = settled(values);
        was_right = was_right && known != shape.types.end() && known->second == type;
        shape.types[name] = type;
        const bool is_typed = !builder_->is_untyped(first->second) || !builder_->is_untyped(last);
        if (is_typed && !is_real(type) && shape.typed.insert(name).second) was_right = false;
    }
    return was_right;
}

/// Takes each way out of the loop through latches. Each but the last has the condition that it was taken.
Jumps Flow::leave_loop(const LoopShape& shape, const Path& entry) {
    Jumps outside;
    while (!jumps_.empty()) {
        const std::string_view label = jumps_.begin()->first;
        path_.reset();
        arrive(label);
        const Operand leaves = predicate();
        const auto latched = [&](Operand value) {
            const Type type = settled({value});
            return Operand{builder_->ordered(Operation::latch, type, {leaves, builder_->cast(value, type)}).node, false,
                           builder_->is_untyped(value)};
        };
        Path& path = outside[label].emplace_back(Path{{}, entry.names});
        if (!jumps_.empty()) path.conditions = {latched(truth(true))};
        for (const std::string& name : shape.assigned) path.names.erase(name);
        for (const auto& [name, value] : names()) {
            const bool is_result = name.starts_with("return ");
            if (is_result || std::ranges::binary_search(shape.escaping, name))
                path.names[name] = builder_->named(latched(value), name);
        }
    }
    return outside;
}

void Flow::loop(LoopShape& shape, const std::function<void()>& body) {
    if (!path_) return;
    const Path entry = *path_;
    const Operand enters = predicate();
    Jumps outer = std::exchange(jumps_, {});
    const Bindings* const outer_names = std::exchange(loop_names_, &entry.names);
    for (const std::string& name : shape.assigned) {  // a literal first shows what it meets, and adopts that type
        const auto first = entry.names.find(name);
        if (first == entry.names.end() || first->second.weak) continue;
        shape.types.try_emplace(name, builder_->type(first->second));
        if (!builder_->is_untyped(first->second)) shape.typed.insert(name);
    }

    for (const std::uint32_t mark = builder_->mark();; builder_->undo(mark)) {
        Bindings variables;
        for (const auto& [name, type] : shape.types)
            if (const auto first = entry.names.find(name); first != entry.names.end())
                variables[name] = builder_->ordered(Operation::variable, type, {builder_->cast(first->second, type)});
        const Operand running = builder_->ordered(Operation::variable, Type::boolean, {enters});
        const Operand start = builder_->ordered(Operation::loop, Type::boolean, {running});
        const auto current = [&](Operand x) { return builder_->ordered(Operation::copy, builder_->type(x), {x}); };
        path_ = {{current(running)}, entry.names};
        for (const auto& [name, variable] : variables)
            names()[name] = {builder_->named(current(builder_->named(variable, name)), name).node, false,
                             !shape.typed.contains(name)};
        jumps_.clear();
        body();
        if (!widen(shape, entry)) continue;

        const auto assign = [&](Operand variable, Operand next) {
            const Type type = builder_->type(variable);
            builder_->ordered(Operation::assign, type, {variable, builder_->cast(next, type)});
        };
        assign(running, predicate());
        for (const auto& [name, variable] : variables)
            if (names().contains(name)) assign(variable, names().at(name));
        Jumps exits = leave_loop(shape, entry);
        builder_->repeat(start);
        Operands remaining = entry.conditions;  // of those who have entered, and taken none of the ways so far
        for (auto& [label, paths] : exits) {
            Path& path = outer[label].emplace_back(std::move(paths.front()));
            const Operands taken = std::exchange(path.conditions, remaining);
            for (const Operand flag : taken) path.conditions.push_back(flag), remaining.push_back(negation(flag));
        }
        jumps_ = std::move(outer);
        loop_names_ = outer_names;
        path_.reset();
        return;
    }
}

}  // namespace lockstep::formula
