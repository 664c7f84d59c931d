#include "life/analysis/orbit.hpp"

#include <algorithm>

namespace lockstep::life::analysis {
namespace {

using Wide = boost::multiprecision::int128_t;

/// The times from 0 on that are left by conditions of the form start + rate * time <= 0.
class Times {
public:
    void require(const Wide& start, const Wide& rate) {
        if (start > 0 && rate >= 0)
            last_ = -1;
        else if (start > 0)
            first_ = std::max(first_, (start - rate - 1) / -rate);
        else if (rate > 0)
            last_ = std::min(last_, -start / rate);
    }
    [[nodiscard]] bool any() const { return first_ <= last_; }

private:
    Wide first_ = 0, last_ = Wide{1} << 120;
};

}  // namespace

Box Orbit::box() const {
    Box all = box_of(phases.front());
    for (const CellList& phase : phases) all = all.joined(box_of(phase));
    return all;
}

CellList Orbit::envelope() const {
    std::vector<Point> all;
    for (const CellList& phase : phases) all.insert(all.end(), phase.begin(), phase.end());
    return in_order(std::move(all));
}

CellList Orbit::at(std::int64_t generation) const {
    const std::int64_t phase = (generation % period() + period()) % period(), turns = (generation - phase) / period();
    return moved(phases[phase], {turns * displacement.x, turns * displacement.y});
}

std::optional<Orbit> find_orbit(const RuleTable& rule, const CellList& cells, std::uint64_t longest) {
    SerialPlane plane(rule, cells);
    for (std::size_t all_cells = 0; plane.generation() < longest && all_cells <= Orbit::max_cells;) {
        plane.step();
        all_cells += plane.population();
        if (plane.population() == 0) break;
        if (plane.population() != cells.size()) continue;
        const CellList now = plane.cells();
        Orbit orbit{{}, {now.front().x - cells.front().x, now.front().y - cells.front().y}};
        if (now != moved(cells, orbit.displacement)) continue;
        for (SerialPlane again(rule, cells); again.generation() < plane.generation(); again.step())
            orbit.phases.push_back(again.cells());
        return orbit;
    }
    return std::nullopt;
}

Track::Track(const Orbit& orbit)
    : origin_(orbit.phases.front().front()), displacement_(orbit.displacement), period_(orbit.period()) {
    for (std::int64_t time = 0; time < period_; ++time) {
        const Box box = box_of(orbit.phases[time]);
        const auto x = [&](std::int64_t edge) { return (edge - origin_.x) * period_ - displacement_.x * time; };
        const auto y = [&](std::int64_t edge) { return (edge - origin_.y) * period_ - displacement_.y * time; };
        box_ = box_.joined({x(box.x0), y(box.y0), x(box.x1), y(box.y1)});
    }
}

bool Track::keeps_pace_with(const Track& other) const {
    return displacement_.x * other.period_ == other.displacement_.x * period_ &&
           displacement_.y * other.period_ == other.displacement_.y * period_;
}

bool Track::meets(const Track& other) const {
    Times times;
    // The low edge of `a` must come within two cells of the high edge of `b`.
    const auto approach = [&](const Track& a, const Track& b, std::int64_t Point::*axis, std::int64_t Box::*low,
                              std::int64_t Box::*high) {
        const Wide apart = Wide{a.origin_.*axis} - b.origin_.*axis - 2;
        times.require(apart * a.period_ * b.period_ + Wide{a.box_.*low} * b.period_ - Wide{b.box_.*high} * a.period_,
                      Wide{a.displacement_.*axis} * b.period_ - Wide{b.displacement_.*axis} * a.period_);
    };
    approach(*this, other, &Point::x, &Box::x0, &Box::x1);
    approach(other, *this, &Point::x, &Box::x0, &Box::x1);
    approach(*this, other, &Point::y, &Box::y0, &Box::y1);
    approach(other, *this, &Point::y, &Box::y0, &Box::y1);
    return times.any();
}

bool Track::nears_line_of(const Track& other) const {
    constexpr std::int64_t margin = 16;
    const Point along = other.displacement_;
    const auto across = [&](std::int64_t x, std::int64_t y) { return Wide{along.x} * y - Wide{along.y} * x; };
    const Wide rate = across(displacement_.x, displacement_.y);
    const Wide offset = across(origin_.x - other.origin_.x, origin_.y - other.origin_.y);
    return rate != 0 && (rate > 0 ? offset : -offset) < Wide{margin} * std::max(std::abs(along.x), std::abs(along.y));
}

Track Track::moved(Point by) const {
    Track track = *this;
    track.origin_ = {origin_.x + by.x, origin_.y + by.y};
    return track;
}

}  // namespace lockstep::life::analysis
