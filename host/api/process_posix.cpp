#include "api/process.hpp"

#include <unistd.h>

namespace lockstep::api {

std::int64_t process_id() {
    return getpid();
}

}  // namespace lockstep::api
