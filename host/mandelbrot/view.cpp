#include "mandelbrot/view.hpp"

#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lockstep::mandelbrot {
namespace {

constexpr double max_coordinate = 1e30;  // well inside a float

double largest_coordinate(const View& view) {
    return std::max(
        {std::abs(view.re(0)), std::abs(view.re(view.width)), std::abs(view.im(0)), std::abs(view.im(view.height))});
}

double spacing(const Center& center, std::uint32_t height) {
    return 4 / (center.zoom * height);
}

bool reasonable(double coordinate) {
    return std::abs(coordinate) <= max_coordinate * (1 + 0x1p-40);  // allows for rounding, and is false for NaN
}

}  // namespace

std::string_view to_string(Precision precision) {
    switch (precision) {
    case Precision::single: return "single";
    case Precision::double_: return "double";
    case Precision::automatic: break;
    }
    return "auto";
}

double View::re(double x) const {
    if (const auto* region = std::get_if<Region>(&place))
        return region->xmin + (region->xmax - region->xmin) * x / width;
    const auto& center = std::get<Center>(place);
    return center.re + (x - width / 2.0) * spacing(center, height);
}

double View::im(double y) const {
    if (const auto* region = std::get_if<Region>(&place))
        return region->ymax - (region->ymax - region->ymin) * y / height;
    const auto& center = std::get<Center>(place);
    return center.im - (y - height / 2.0) * spacing(center, height);
}

double View::relative_spacing() const {
    const auto* region = std::get_if<Region>(&place);
    const double step = region != nullptr
                            ? std::min((region->xmax - region->xmin) / width, (region->ymax - region->ymin) / height)
                            : spacing(std::get<Center>(place), height);
    return step / std::max(1.0, largest_coordinate(*this));
}

void View::validate() const {
    if (width < 1 || height < 1 || width > max_side || height > max_side)
        throw InputError(
            fmt::format("a picture cannot be {}x{}; each side is 1 to {} pixels", width, height, max_side));
    if (const auto* region = std::get_if<Region>(&place)) {
        if (!(region->xmin < region->xmax && region->ymin < region->ymax))
            throw InputError("the region is empty; give XMIN,XMAX,YMIN,YMAX with XMIN < XMAX and YMIN < YMAX");
    } else if (const double zoom = std::get<Center>(place).zoom; !(zoom > 0)) {
        throw InputError(
            fmt::format("the zoom cannot be {}; it is a positive number, and 1 shows the whole set", zoom));
    }
    if (!reasonable(re(0)) || !reasonable(re(width)) || !reasonable(im(0)) || !reasonable(im(height)))
        throw InputError(
            fmt::format("the view reaches past {}; the whole set lies within 2 of the origin", max_coordinate));
}

bool too_deep_for(Precision precision, const View& view) {
    return view.relative_spacing() < (precision == Precision::single ? 0x1p-23 : 0x1p-52);
}

Precision resolve(Precision wanted, const View& view) {
    const double spacing = view.relative_spacing();
    if (too_deep_for(Precision::double_, view))
        throw InputError("this view is too deep for doubles, which would draw it as blocks; zoom out");
    if (wanted != Precision::automatic) return wanted;
    if (spacing < 0x1p-44)
        throw InputError("this view is too deep for doubles to draw well; zoom out, or insist with --precision double");
    return spacing >= 0x1p-15 ? Precision::single : Precision::double_;
}

}  // namespace lockstep::mandelbrot
