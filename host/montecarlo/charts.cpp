#include "montecarlo/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace lockstep::montecarlo {
namespace {

using Anchor = io::Chart::Anchor;

constexpr int left = 100, right = 910, top = 70, bottom = 460;
constexpr io::Rgb ink{40, 44, 52}, faint{226, 229, 234}, bar{52, 120, 200}, accent{214, 84, 30};

/// A few round numbers from `low` to `high`, each with its label.
std::vector<std::pair<double, std::string>> ticks(double low, double high) {
    const double decade = std::pow(10, std::floor(std::log10((high - low) / 3)));
    const double ratio = (high - low) / 3 / decade;
    const double step = decade * (ratio >= 5 ? 5 : ratio >= 2 ? 2 : 1);
    const int digits =
        std::clamp(2 + static_cast<int>(std::log10(std::max(std::abs(low), std::abs(high)) / step)), 4, 17);
    std::vector<std::pair<double, std::string>> found;
    for (int i = 0; i < 10; ++i) {
        const double value = (std::ceil(low / step) + i) * step;
        if (value <= high) found.emplace_back(value, fmt::format("{:.{}g}", value + 0.0, digits));
    }
    return found;
}

/// Maps numbers to pixels.
struct Axis {
    double low, high;
    int from, to;

    int operator()(double value) const {
        return from + static_cast<int>(std::lround(std::clamp((value - low) / (high - low), 0.0, 1.0) * (to - from)));
    }
};

/// Draws the ticks below a horizontal axis. Long labels go under every second or third, and stay within the chart.
void draw_ticks(io::Chart& chart, const Axis& x) {
    constexpr int width = 960, gap = 2 * io::Chart::letter_width;
    const auto all = ticks(x.low, x.high);
    int half = 0;
    for (const auto& [value, label] : all)
        half = std::max(half, static_cast<int>(label.size()) * io::Chart::letter_width / 2);
    for (int free = 0; const auto& [value, label] : all) {
        const bool fits = x(value) - half >= free && x(value) + half <= width;
        chart.rectangle(x(value), bottom, 1, fits ? 9 : 5, ink);
        if (!fits) continue;
        chart.text(x(value), bottom + 28, label, Anchor::middle, ink);
        free = x(value) + half + gap;
    }
}

/// With a margin, and never empty.
Axis axis_around(const std::vector<double>& values, int from, int to) {
    const auto [low, high] = std::ranges::minmax(values);
    const double size = std::max(std::abs(low), std::abs(high));
    const double margin = size == 0 ? 1 : low == high ? size / 100 : std::max((high - low) / 25, 1e-14 * size);
    return {low - margin, high + margin, from, to};
}

std::string shortened(const std::string& label, std::size_t most) {
    return label.size() <= most ? label : label.substr(0, most - 3) + "...";
}

/// With a mark at the mean, and one at each end of a coverage interval.
io::Chart histogram_chart(const Result& result, const std::string& name, std::string title) {
    const Distribution& distribution = result.distribution;
    const Histogram& histogram = distribution.histogram;
    const double tallest = 100 * std::max(std::ranges::max(histogram.shares), 1e-9);
    const auto across = [](double share) { return left + static_cast<int>(std::lround(share * (right - left))); };
    const auto x_of = [&](double value) { return across((value - histogram.low) / (histogram.high - histogram.low)); };
    const auto y_of = [&](double percent) {
        return bottom - static_cast<int>(std::lround(percent / tallest * (bottom - top)));
    };

    io::Chart chart(960, 540, std::move(title));
    for (const auto& [percent, label] : ticks(0, tallest)) {
        chart.rectangle(left, y_of(percent), right - left, 1, faint);
        chart.text(left - 10, y_of(percent) + 7, label + "%", Anchor::end, ink);
    }
    const auto bins = static_cast<double>(histogram.shares.size());
    for (double i = 0; const double share : histogram.shares) {
        chart.rectangle(across(i / bins), y_of(100 * share), across((i + 1) / bins) - across(i / bins) - 1,
                        bottom - y_of(100 * share), bar);
        ++i;
    }
    chart.rectangle(left, bottom, right - left, 1, ink);
    draw_ticks(chart, {histogram.low, histogram.high, left, right});
    if (distribution.mean >= histogram.low && distribution.mean <= histogram.high)
        chart.rectangle(x_of(distribution.mean) - 1, top - 10, 2, bottom - top + 10, accent);
    chart.text(20, 36, "share of samples", Anchor::start, ink);
    const bool has_spread = distribution.sd > 0 && std::isfinite(distribution.sd) && distribution.mean != 0;
    const int digits =
        has_spread ? std::clamp(last_place(std::abs(distribution.mean), 1) - last_place(distribution.sd, 3), 7, 17) : 7;
    chart.text(right, 36, fmt::format("mean {:.{}g}   sd {:.4g}", distribution.mean, digits, distribution.sd),
               Anchor::end, accent);
    chart.text((left + right) / 2, bottom + 62, "value of " + (name.empty() ? "formula" : name), Anchor::middle, ink);
    if (!result.coverage) return chart;
    chart.text(right, 56, "dashed, the coverage interval with equal tails", Anchor::end, ink);
    for (const double end : result.coverage->equal_tails) {
        for (int y = top; end >= histogram.low && end <= histogram.high && y < bottom; y += 12)
            chart.rectangle(x_of(end) - 1, y, 2, 6, ink);
    }
    return chart;
}

/// The largest total comes first. A whisker reaches two standard errors to each side.
io::Chart budget_chart(std::vector<SobolIndex> budget, const std::string& name, std::string title) {
    constexpr std::size_t most_inputs = 20;
    constexpr int start = 230, end = 840, pitch = 56, thickness = 18;
    std::ranges::stable_sort(budget, std::greater(), &SobolIndex::total);
    const std::size_t hidden = budget.size() - std::min(budget.size(), most_inputs);
    budget.resize(budget.size() - hidden);
    const int floor = top + pitch * static_cast<int>(budget.size());
    const Axis x{0, std::clamp(1.1 * budget.front().total, 0.1, 1.0), start, end};

    io::Chart chart(960, floor + 80, std::move(title));
    for (const auto& [share, label] : ticks(x.low, x.high)) {
        chart.rectangle(x(share), top, 1, floor - top + 7, share == 0 ? ink : faint);
        chart.text(x(share), floor + 28, label, Anchor::middle, ink);
    }
    const auto draw = [&](int y, double share, double error, io::Rgb colour) {
        const int low = x(share - 2 * error), high = x(share + 2 * error);
        chart.rectangle(start + 1, y, x(share) - start, thickness, colour);
        chart.rectangle(low, y + thickness / 2 - 1, high - low, 2, ink);
        for (const int side : {low, high}) chart.rectangle(side, y + 4, 1, thickness - 8, ink);
        chart.text(high + 10, y + 16, fmt::format("{:.3f}", std::abs(share) < 0.0005 ? 0 : share), Anchor::start, ink);
    };
    for (int y = top + 9; const SobolIndex& index : budget) {
        chart.text(start - 12, y + thickness + 8, shortened(index.name, 17), Anchor::end, ink);
        draw(y, index.first_order, index.first_order_error, bar);
        draw(y + thickness + 2, index.total, index.total_error, accent);
        y += pitch;
    }
    chart.rectangle(start, floor, end - start, 1, ink);
    chart.rectangle(start, 26, 18, 18, bar);
    chart.text(start + 28, 42, "first order", Anchor::start, ink);
    chart.rectangle(start + 200, 26, 18, 18, accent);
    chart.text(start + 228, 42, "total", Anchor::start, ink);
    if (hidden != 0) chart.text(end, 42, fmt::format("{} more not shown", hidden), Anchor::end, ink);
    chart.text((start + end) / 2, floor + 62,
               "share of the variance" + (name.empty() ? "" : " of " + shortened(name, 30)), Anchor::middle, ink);
    return chart;
}

/// A curve for each combination of the other constants, by their values.
std::map<std::vector<double>, std::vector<const Row*>> curves_of(const Study& study) {
    std::map<std::vector<double>, std::vector<const Row*>> curves;
    for (const Row& row : study.rows) curves[{row.constants.begin() + 1, row.constants.end()}].push_back(&row);
    for (auto& [others, rows] : curves)
        std::ranges::stable_sort(rows, {}, [](const Row* row) { return row->constants[0]; });
    return curves;
}

/// The estimate against the first swept constant.
io::Chart sweep_chart(const Study& study, std::size_t output, std::string title) {
    constexpr std::array<io::Rgb, 8> colours{bar,           accent,        io::Rgb{0, 140, 100}, {150, 80, 170},
                                             {190, 140, 0}, {0, 160, 190}, {200, 70, 130},       {110, 116, 128}};
    const auto whisker = [&](const Row& row) {
        const Result& result = row.outputs[output];
        return result.coverage ? result.coverage->equal_tails : result.interval;
    };
    std::vector<double> across, up;
    for (const Row& row : study.rows) {
        across.push_back(row.constants[0]);
        up.insert(up.end(), {whisker(row)[0], whisker(row)[1], row.outputs[output].estimate});
    }
    const Axis x = axis_around(across, 160, study.swept.size() > 1 ? 740 : right), y = axis_around(up, bottom, top);

    io::Chart chart(960, 540, std::move(title));
    for (const auto& [value, label] : ticks(y.low, y.high)) {
        chart.rectangle(x.from, y(value), x.to - x.from, 1, faint);
        chart.text(x.from - 10, y(value) + 7, label, Anchor::end, ink);
    }
    chart.rectangle(x.from, bottom, x.to - x.from, 1, ink);
    draw_ticks(chart, x);
    const auto curves = curves_of(study);
    for (std::size_t number = 0; const auto& [others, rows] : curves) {
        const io::Rgb colour = colours.at(number % colours.size());
        for (const Row* before = rows.front(); const Row* row : rows) {
            const int at = x(row->constants[0]), height = y(row->outputs[output].estimate);
            chart.line(x(before->constants[0]), y(before->outputs[output].estimate), at, height, colour);
            chart.line(at, y(whisker(*row)[0]), at, y(whisker(*row)[1]), colour);
            if (rows.size() <= 50) chart.rectangle(at - 3, height - 3, 6, 6, colour);
            before = row;
        }
        if (!others.empty() && curves.size() <= colours.size())
            chart.text(760, top + 44 + 26 * static_cast<int>(number),
                       shortened(fmt::format("{:g}", fmt::join(others, ", ")), 16), Anchor::start, colour);
        ++number;
    }
    if (study.swept.size() > 1) {
        chart.text(760, top + 14, shortened(fmt::format("{}", fmt::join(std::span(study.swept).subspan(1), ", ")), 16),
                   Anchor::start, ink);
        if (curves.size() > colours.size())
            chart.text(760, top + 44, fmt::format("{} curves", curves.size()), Anchor::start, ink);
    }
    const std::string& name = study.outputs[output];
    chart.text(20, 36,
               fmt::format("{}, with its {} interval", name.empty() ? "estimate" : shortened(name, 30),
                           study.rows[0].outputs[output].coverage ? "coverage" : "95% sampling"),
               Anchor::start, ink);
    chart.text((x.from + x.to) / 2, bottom + 62, study.swept[0], Anchor::middle, ink);
    return chart;
}

}  // namespace

std::vector<io::Chart> charts_of(const Study& study, std::size_t output, const std::string& title) {
    if (!study.swept.empty()) return {sweep_chart(study, output, title)};
    const Result& result = study.rows[0].outputs[output];
    std::vector charts{histogram_chart(result, study.outputs[output], title)};
    if (!result.budget.empty()) charts.push_back(budget_chart(result.budget, study.outputs[output], title));
    return charts;
}

io::Chart chart_of(const Study& study, const std::string& title) {
    io::Chart chart = charts_of(study, 0, title).back();
    for (std::size_t output = 1; output < study.outputs.size(); ++output)
        chart.append(charts_of(study, output, title).back());
    return chart;
}

}  // namespace lockstep::montecarlo
