#include "model/formats/callgrind/callgrind_names.h"

#include "model/base/prefetch.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace capview::callgrind {
namespace {

/// Removes the `'2` with which callgrind marks a level of recursion.
bool takeLevel(std::string_view& name) {
    const std::size_t mark = name.find_last_not_of("0123456789");
    const bool found = mark > 0 && mark < name.size() - 1 && name[mark] == '\'';
    if (found)
        name = name.substr(0, mark);
    return found;
}

/// Where the callers start in `f'2'g'h`, or the name's size. Quotes, primes and Rust's lifetimes are no such mark.
std::size_t startOfContext(std::string_view name) {
    constexpr auto kNone = std::string_view::npos;
    for (std::size_t at = name.find('\'', 1); at != kNone && at + 1 < name.size(); at = name.find('\'', at + 1)) {
        const std::string_view rest = name.substr(at + 1);
        const bool isLevel = rest.substr(0, rest.find('\'')).find_first_not_of("0123456789") == kNone;
        if (std::string_view("<&( :").find(name[at - 1]) != kNone)
            continue;
        if (!isLevel && rest.front() != ' ')
            return at;
    }
    return name.size();
}

} // namespace

template <typename Value, typename Make>
Value& Names::resolve(Numbered<Value>& numbered, const Name& name, Value& unnumbered, Make make) {
    if (name.number == Name::kNoNumber)
        return unnumbered = make(name.text);
    std::optional<Value>& known = numbered[name.number];
    if (!name.text.empty() || !known)
        known = make(name.text);
    return *known;
}

Names::Place Names::place(std::string_view text) {
    if (text == kUnknownName)
        text = {};
    auto found = placeOfText_.find(text);
    if (found == placeOfText_.end()) {
        found = placeOfText_.emplace(text, textOfPlace_.size()).first;
        textOfPlace_.emplace_back(found->first);
    }
    return found->second;
}

Names::Place Names::object(const Name& name) {
    Place unnumbered = kNowhere;
    return resolve(objects_, name, unnumbered, [this](std::string_view path) {
        return path.empty() || path == kUnknownName ? kNowhere : place(functions_.addModule(path));
    });
}

Names::Place Names::file(const Name& name) {
    Place unnumbered = kNowhere;
    return resolve(files_, name, unnumbered, [this](std::string_view path) { return place(path); });
}

Names::Function Names::function(const Name& name, Place object, Place file) {
    Function unnumbered;
    Function& function = resolve(numberedFunctions_, name, unnumbered, [&](std::string_view text) {
        metUndefined_ = text.empty();
        const std::size_t context = startOfContext(text);
        hasMetContexts_ = hasMetContexts_ || context < text.size();
        if (!keepsContexts_)
            text = text.substr(0, context);
        const bool isNested = takeLevel(text);
        return Function{intern(text.empty() ? kUnknownName : text, object, file), isNested, object, file};
    });
    return function = moved(function, object, file);
}

void Names::expect(const Name& name, Place object, Place file) const {
    if (name.number < numberedFunctions_.small.size())
        prefetch(&numberedFunctions_.small[name.number]);
    if (!name.text.empty())
        functions_.expect(FunctionTable::keyOf(textOfPlace_[object], name.text, textOfPlace_[file]));
}

FunctionId Names::intern(std::string_view name, Place object, Place file) {
    return functions_.intern(textOfPlace_[object], name, textOfPlace_[file]);
}

Names::Function Names::moved(Function function, Place object, Place file) {
    if (function.object == object && function.file == file)
        return function;
    return {intern(functions_.linkerName(function.id), object, file), function.isNested, object, file};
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
