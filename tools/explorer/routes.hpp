#pragma once
// The calls that use a tab's device. They are private to the page, and change with it.

#include "explorer/call.hpp"
#include "explorer/tab.hpp"

namespace lockstep::explorer {

/// A call whose turn has come.
struct Work {
    const Call& call;
    Reply& reply;
    Workbench& workbench;
    runtime::Progress progress;  ///< cancels once nobody wants the answer

    [[nodiscard]] runtime::Execution execution() const { return {.device = workbench.device(), .progress = progress}; }
};

/// Bands of colours or of counts, and then the totals.
void mandelbrot_render(const Work& work);
/// The view in an attached location file.
void mandelbrot_open(const Work& work);
void mandelbrot_png(const Work& work);
void mandelbrot_kfr(const Work& work);

/// Runs some generations, and sends a window with the census.
void life_frame(const Work& work);
/// Starts from an attached pattern.
void life_open(const Work& work);
void life_soup(const Work& work);
void life_empty(const Work& work);
void life_draw(const Work& work);
void life_rule(const Work& work);
/// Returns to the pattern as it was after it was started, drawn on or given a rule, whichever came last.
void life_restart(const Work& work);
void life_rle(const Work& work);

}  // namespace lockstep::explorer
