// Built with -fnon-call-exceptions: a fault in a function's very first instruction is thrown from its signal handler.

#include "tests/app/recorder/programs/scenarios.h"

#include <csignal>
#include <initializer_list>

FUNCTION long reads(const volatile long* place) {
    return *place + 1;
}

int main() {
    struct sigaction action{};
    action.sa_handler = [](int signal) { throw signal; };
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    for (const volatile long* volatile nowhere = nullptr; const int round : {1, 2, 3}) {
        try {
            reads(nowhere);
        } catch (int signal) {
            std::printf("%d %d\n", round, signal);
        }
    }
}
