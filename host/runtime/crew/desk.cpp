#include "runtime/crew/desk.hpp"

namespace lockstep::runtime {

Answer Desk::answer(const Call& call, const Progress& progress) {
    Answer answer{member_};
    const Stopwatch whole;
    const ComputeClock computing(seat_.device);
    try {
        if (call.kind == Call::Kind::work) {
            answer.reply = worker_->work(call.value.get(), call.range, progress);
        } else {
            worker_.reset();
            setup_ = call.value;
        }
        if (call.kind == Call::Kind::open) {
            worker_ = call.type->open(setup_.get(), seat_);
            answer.grain = worker_->grain();
        }
    } catch (...) {
        answer.error = std::current_exception();
    }
    answer.seconds = computing.seconds();
    answer.build_seconds = whole.seconds() - answer.seconds;
    return answer;
}

DeskThread::DeskThread(std::size_t member, const Seat& seat, Mailbox<Answer>& answers)
    : thread_([this, member, seat, &answers] {
          Desk desk(member, seat);
          const Progress unless_cancelled([this](double) { return !cancelled_; });
          for (;;) {
              const auto call = calls_.take(std::chrono::hours(1));
              if (call && call->type == nullptr) return;
              if (call) answers.put(desk.answer(*call, unless_cancelled));
          }
      }) {}

DeskThread::~DeskThread() {
    cancel();
    calls_.put({});
    thread_.join();
}

void DeskThread::call(Call call) {
    cancelled_ = false;
    calls_.put(std::move(call));
}

}  // namespace lockstep::runtime
