#include "model/formats/callgrind_names.h"

#include "model/io/scan.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace capview::callgrind {
namespace {

/// Removes a leading `(7)`.
std::optional<std::uint64_t> takeNumber(std::string_view& text) {
    if (text.size() < 3 || text.front() != '(')
        return std::nullopt;
    std::uint64_t number = 0;
    const char* last = &text.back();
    const auto [end, error] = std::from_chars(&text.front() + 1, last, number);
    if (error != std::errc() || *end != ')')
        return std::nullopt;
    text = trimmedLeft({end + 1, last + 1});
    return number;
}

/// Removes the `'2` with which callgrind marks a level of recursion.
bool takeLevel(std::string_view& name) {
    const std::size_t mark = name.find_last_not_of("0123456789");
    const bool found = mark > 0 && mark < name.size() - 1 && name[mark] == '\'';
    if (found)
        name = name.substr(0, mark);
    return found;
}

} // namespace

template <typename Value, typename Make>
Value& Names::resolve(Numbered<Value>& numbered, std::string_view text, Value& unnumbered, Make make) {
    text = trimmed(text);
    const std::optional<std::uint64_t> number = takeNumber(text);
    if (!number)
        return unnumbered = make(text);
    std::optional<Value>& known = numbered[*number];
    if (!text.empty() || !known)
        known = make(text);
    return *known;
}

Names::Place Names::place(std::string_view text) {
    if (text == kUnknownName)
        text = {};
    const auto found = places_.find(text);
    return &*(found != places_.end() ? found : places_.emplace(text).first);
}

Names::Place Names::object(std::string_view text) {
    Place unnumbered = nullptr;
    return resolve(objects_, text, unnumbered,
                   [this](std::string_view path) { return place(path.substr(path.rfind('/') + 1)); });
}

Names::Place Names::file(std::string_view text) {
    Place unnumbered = nullptr;
    return resolve(files_, text, unnumbered, [this](std::string_view path) { return place(path); });
}

Names::Function Names::function(std::string_view text, Place object, Place file) {
    Function unnumbered;
    Function& function = resolve(numberedFunctions_, text, unnumbered, [&](std::string_view name) {
        metUndefined_ = name.empty();
        const bool isNested = takeLevel(name);
        return Function{functions_.intern(*object, name.empty() ? kUnknownName : name, *file), isNested, object, file};
    });
    return function = moved(function, object, file);
}

Names::Function Names::moved(Function function, Place object, Place file) {
    if (function.object == object && function.file == file)
        return function;
    return {functions_.intern(*object, functions_.linkerName(function.id), *file), function.isNested, object, file};
}

void Names::note(FunctionId function, Knowledge knowledge) {
    if (function >= knowledge_.size())
        knowledge_.resize(function + 1);
    knowledge_[function] = std::max(knowledge_[function], knowledge);
}

bool Names::correctGuessedPlaces(std::span<FunctionId> functions) const {
    const auto known = [&](FunctionId function) {
        return function < knowledge_.size() ? knowledge_[function] : Guessed;
    };
    struct Matches {
        FunctionId function = kNoFunction;
        int count = 0;
    };
    tsl::robin_map<std::string_view, Matches> byName;
    for (const FunctionId function : functions)
        if (known(function) == Guessed)
            byName[functions_.linkerName(function)];
    if (byName.empty())
        return false;
    for (const FunctionId function : functions)
        if (auto found = byName.find(functions_.linkerName(function));
            found != byName.end() && known(function) == Defined)
            found.value() = {function, found->second.count + 1};
    bool replaced = false;
    for (FunctionId& function : functions) {
        if (known(function) != Guessed)
            continue;
        if (const Matches matches = byName[functions_.linkerName(function)]; matches.count == 1) {
            function = matches.function;
            replaced = true;
        }
    }
    return replaced;
}

} // namespace capview::callgrind
