// Usage: timed PROGRAM [ARG...]
//
// Runs a program without its output, and prints its processor time in nanoseconds. If the last argument is
// `cache.socket`, the program is memcached: it is sent requests there, and then asked to end.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr sockaddr_un kCache{AF_UNIX, "cache.socket"};

void sendRequests(int client) {
    const int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    for (int tries = 0;
         tries < 2000 && connect(connection, reinterpret_cast<const sockaddr*>(&kCache), sizeof kCache) != 0; ++tries)
        usleep(5000);
    std::array<char, 1 << 16> answer{};
    for (int batch = 0; batch < 1500; ++batch) {
        std::string requests;
        std::string wanted = "get";
        for (int number = batch * 100; number < (batch + 1) * 100; ++number) {
            const std::string key = std::to_string(client) + ':' + std::to_string(number * 31 % 50021);
            requests.append("set ").append(key).append(" 0 0 5 noreply\r\nvalue\r\n");
            wanted.append(" x").append(key).append(" ").append(key);
        }
        requests.append(wanted) += "\r\nmn\r\n";
        ssize_t size = write(connection, requests.data(), requests.size());
        for (std::string received; size > 0 && !received.ends_with("MN\r\n");) {
            size = read(connection, answer.data(), answer.size());
            received.append(answer.data(), size > 0 ? size : 0);
        }
    }
}

} // namespace

int main(int count, char** arguments) {
    const int program = fork();
    if (program == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execvp(arguments[1], arguments + 1);
        return 127;
    }
    if (std::string(arguments[count - 1]) == kCache.sun_path) {
        std::vector<std::jthread> clients(4);
        for (std::size_t client = 0; client < clients.size(); ++client)
            clients[client] = std::jthread(sendRequests, client);
        clients.clear();
        kill(program, SIGTERM);
    }
    int status = 0;
    rusage usage{};
    wait4(program, &status, 0, &usage);
    std::printf("%ld000\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 + usage.ru_utime.tv_usec +
                                usage.ru_stime.tv_usec);
    return status != 0;
}
