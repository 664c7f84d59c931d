#pragma once
// A user's kernel runs in a child process, so that it may crash, overflow its stack or never end. The child sends the
// parent all that it knows before each step, and its standard output, where printf goes, is a file.

#include "cli/commands.hpp"
#include "os/process.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace lockstep::cli {

/// The program's first argument in that child.
constexpr std::string_view kernel_word = "--kernel-child";
void kernel_as_child(std::span<const std::string> words, const os::Send& send);

/// The child's side.
class KernelChild final : public FrontEnd {
public:
    KernelChild(std::filesystem::path folder, bool is_simulated, const os::Send& send);
    ~KernelChild() override;

    void warn(const std::string& message) override;
    void show(Json json, const std::string& text) override;
    /// Adds a key to what the parent is told.
    void tell(const std::string& key, Json value);

    /// Whether the only device is Oclgrind, and only its log is wanted.
    [[nodiscard]] bool is_simulated() const { return is_simulated_; }
    /// Says what to blame for a crash. After `max_seconds` of a launch the process ends.
    void begin_build(const std::string& device);
    void begin_launch(const std::string& kernel, const std::string& device, double max_seconds);
    /// What later launches print is dropped, as it would only repeat the first one's.
    void end_launch();

private:
    void watch();

    std::filesystem::path folder_;
    bool is_simulated_;
    const os::Send& send_;
    std::mutex mutex_;
    std::condition_variable changed_;
    Json news_;
    std::optional<runtime::Stopwatch> launch_;  ///< the one that is running
    double max_seconds_ = 0;
    bool is_over_ = false;
    std::thread watcher_;
};

/// The parent's side: a folder among the temporary files, and the children that use it.
class KernelParent {
public:
    explicit KernelParent(const Arguments& arguments);
    ~KernelParent();
    KernelParent(const KernelParent&) = delete;
    KernelParent& operator=(const KernelParent&) = delete;

    struct Ending {
        Json news;            ///< the last that the child sent; it has a `result` and its `text` if all went well
        std::string printed;  ///< by the kernel's first launch
        std::string crash;    ///< how the child died; empty if it did not
    };

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    /// The same arguments, with a file in place of standard input, which a child does not get.
    [[nodiscard]] Arguments arguments() const { return {values_, front_end_}; }

    /// Runs the command in a child, which simulates if `changes` make Oclgrind its driver. Passes its warnings on.
    Ending run(const os::Variables& changes = {});
    /// Unless the child has a result, shows what it printed, and throws its error or one about its crash.
    void require_result(const Ending& ending) const;
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
    void warn(const std::string& message);

private:
    FrontEnd& front_end_;
    Arguments::Values values_;
    std::filesystem::path folder_;
    std::vector<std::string> warnings_;
};

}  // namespace lockstep::cli
