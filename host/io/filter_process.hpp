#pragma once

#include "io/output_file.hpp"

#include <memory>
#include <string>
#include <vector>

namespace lockstep::io {

/// Another program, started without a shell, that reads what is written here and has `output` as its standard output.
class FilterProcess {
public:
    FilterProcess(std::vector<std::string> command, OutputFile& output);
    /// Kills the program if it was not finished.
    ~FilterProcess();
    FilterProcess(const FilterProcess&) = delete;
    FilterProcess& operator=(const FilterProcess&) = delete;

    void write(std::string_view bytes);
    /// Ends its input and waits for it. Throws with its own message if it failed.
    void finish();

private:
    int wait();

    std::string name_;
    std::string output_name_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> messages_;
    int input_ = -1;
    int process_ = -1;
};

}  // namespace lockstep::io
