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

    [[nodiscard]] runtime::Execution execution() const { return {.target = workbench.target(), .progress = progress}; }
};

/// Bands of colours or of counts, and then the totals. With `keep`, other colours will then need no iteration.
void mandelbrot_render(const Work& work);
/// The view of the minibrot of the lowest period near the pixel `x`, `y`, or of a share of its `depth`.
void mandelbrot_locate(const Work& work);
/// The view in an attached location file.
void mandelbrot_open(const Work& work);
/// The changes to the view that an attached palette file makes.
void mandelbrot_palette(const Work& work);
void mandelbrot_png(const Work& work);
void mandelbrot_kfr(const Work& work);

// A call that changes the pattern has the `action` that it is part of, and one that starts a pattern its `id` and
// `label`, as in LifeDocument.

/// Runs some generations, and sends a window with the census. With `exactly`, it runs at least one.
void life_frame(const Work& work);
/// Starts from an attached pattern.
void life_open(const Work& work);
void life_soup(const Work& work);
void life_empty(const Work& work);
void life_draw(const Work& work);
/// Where cells would be lost it only says how many, unless `deleting` allows that.
void life_rule(const Work& work);
/// Returns to the pattern as it was after it was started, drawn on or given a rule, whichever came last.
void life_restart(const Work& work);
void life_undo(const Work& work);
void life_redo(const Work& work);
/// Returns to the pattern that an entry of the browser's history showed, if that is still known or on disk.
void life_recall(const Work& work);
/// The origins and ages of the latest drawings on disk.
void life_drawings(const Work& work);
/// The pattern as a file that `life_open` takes.
void life_rle(const Work& work);
/// What becomes of the present generation. It changes nothing.
void life_analyze(const Work& work);

}  // namespace lockstep::explorer
