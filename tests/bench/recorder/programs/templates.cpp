// Dense C++ templates: parses JSON with nlohmann/json, and searches it with std::regex.
// Usage: templates [ROUNDS]

#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>
#include <regex>

namespace {

[[gnu::noinline]] std::string makeDocument() {
    nlohmann::json people;
    for (int number = 0; number < 4000; ++number) {
        const std::string name = "user" + std::to_string(number * 7919 % 10007);
        people.push_back({{"id", number},
                          {"name", name},
                          {"mail", name + "@host" + std::to_string(number % 13) + ".example"},
                          {"scores", {number * 0.5, number % 7, -number}}});
    }
    return people.dump();
}

[[gnu::noinline]] nlohmann::json parse(const std::string& text) {
    return nlohmann::json::parse(text);
}

[[gnu::noinline]] int search(const nlohmann::json& people) {
    static const std::regex address(R"(([a-z]+)(\d*7)@(\w+)\.example)");
    int found = 0;
    for (const nlohmann::json& person : people)
        found += std::regex_search(person["mail"].get<std::string>(), address);
    return found;
}

} // namespace

int main(int count, char** arguments) {
    const std::string text = makeDocument();
    int found = 0;
    for (int round = 0; round < (count > 1 ? std::atoi(arguments[1]) : 60); ++round)
        found += search(parse(text));
    std::printf("%d\n", found);
}
