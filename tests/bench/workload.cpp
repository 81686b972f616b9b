// A real program for the benchmark to profile. Built without optimising, it has many call paths with long names.

#include <cstdio>
#include <cstdlib>
#include <random>
#include <regex>

namespace {

std::string randomPattern(std::mt19937& random) {
    const char* const parts[] = {"a", "[b-f]+", "(a|bc)*", "\\d?", "(c(d|e){1,2})", ".", "\\w"};
    std::string pattern;
    for (unsigned count = 2 + random() % 12; count > 0; --count)
        pattern += parts[random() % std::size(parts)];
    return pattern;
}

} // namespace

int main(int argc, char** argv) {
    std::mt19937 random(1);
    int found = 0;
    for (long round = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1; round > 0; --round)
        found += std::regex_search("abcabcdcea1abbcf22cdeabca", std::regex(randomPattern(random)));
    std::printf("%d\n", found);
}
