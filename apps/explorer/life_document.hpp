#pragma once

#include "life/universe.hpp"

#include <deque>
#include <filesystem>
#include <functional>

namespace lockstep::explorer {

class Drawings;

/// A tab's Life pattern, with undo and redo. A call that throws changes nothing.
class LifeDocument {
public:
    /// The page's number for one thing that the user does, such as a stroke or a run. All its changes are one step.
    using Action = std::uint64_t;

    /// Where the pattern came from. The page writes both texts, and gets them back with the cells that they belong to.
    struct Origin {
        std::string id, label;
    };

    struct Version {
        std::shared_ptr<const life::Pattern> pattern;
        std::shared_ptr<const life::Pattern> restart_point;  ///< as it was started or last edited
        Origin origin;
        bool is_edited = false;
    };

    /// All that it knows. A copy shares the cells, and needs no device.
    struct History {
        std::deque<Version> past, future;  ///< the nearest is the last of each
        Version present;
        std::map<std::string, std::filesystem::path> files;  ///< the drawing on disk, by its origin's id
        std::shared_ptr<const life::Pattern> on_disk;        ///< the restart point that was last considered for it
    };

    /// The oldest steps are forgotten past either limit.
    static constexpr std::size_t max_steps = 1000;
    static constexpr std::uint64_t max_bytes = std::uint64_t{256} << 20;

    /// `device` is asked whenever the cells must go onto one.
    explicit LifeDocument(std::function<runtime::Target()> target);

    /// For looking at the cells.
    life::Universe& universe();
    /// The pattern's rule if that came inside its file, so that no folder has it. Else null.
    [[nodiscard]] std::shared_ptr<const life::RuleFile> inline_rule() const;
    /// Takes the cells off their device until their next use.
    void release_device();

    [[nodiscard]] const Origin& origin() const { return history_.present.origin; }
    [[nodiscard]] bool is_edited() const { return history_.present.is_edited; }
    [[nodiscard]] bool can_undo() const { return !history_.past.empty(); }
    [[nodiscard]] bool can_redo() const { return !history_.future.empty(); }

    void start(life::Pattern pattern, Origin origin, Action action);
    void edit(life::Pattern pattern, Action action);
    void draw(std::span<const life::Point> cells, unsigned state, Action action);
    /// As `Universe::advance`.
    std::uint64_t advance(std::uint64_t most, Action action);
    void restart(Action action);
    /// Goes to the latest version with that origin. False if none is known.
    bool recall(const std::string& id, Action action);

    /// Goes to a drawing on disk. False if none has that origin.
    bool recall(const std::string& id, Action action, const Drawings& drawings, const life::Overrides& rules);
    /// Writes the last edit to disk, unless it is there or takes more than `most_bytes` of memory.
    void keep(const Drawings& drawings, std::uint64_t most_bytes = ~std::uint64_t{0});

    void undo() { travel(history_.past, history_.future); }
    void redo() { travel(history_.future, history_.past); }

    const History& history();
    void restore(History history);

private:
    [[nodiscard]] life::Universe load(const life::Pattern& pattern) const;
    const Version& present();
    void change_to(Version next, Action action);
    void remember(Version before, Action action);
    void travel(std::deque<Version>& from, std::deque<Version>& to);

    std::function<runtime::Target()> target_;
    History history_;  ///< the present has no pattern while the universe is ahead of it
    std::optional<life::Universe> universe_;
    std::optional<Action> last_action_;
};

}  // namespace lockstep::explorer
