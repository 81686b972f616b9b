#include "app/recorder/shared/routine_names.h"

#include <algorithm>
#include <map>

namespace capview::recorder {
namespace {

class Block {
public:
    /// Returns the line's number.
    std::size_t add(std::initializer_list<std::string_view> cells) {
        for (const std::string_view cell : cells) {
            for (const unsigned char letter : cell) {
                if (letter < ' ' || letter == '%' || letter == '"' || letter == 0x7f)
                    lines_.append("%").append(hexadecimal(0x100 + letter).substr(3));
                else
                    lines_ += static_cast<char>(letter);
            }
            lines_ += '\t';
        }
        lines_.back() = '\n';
        return ++count_;
    }
    std::string next() const { return std::to_string(count_ + 1); }
    std::string named(const std::string& name) const {
        return count_ ? '[' + name + "]\t" + std::to_string(count_) + '\n' + lines_ + '\n' : "";
    }

private:
    std::string lines_;
    std::size_t count_ = 0;
};

/// Symbol tables give a source file without its folder, so even that can repeat.
std::string sourceOf(const Symbols::Function& function) {
    const std::string file = function.file.empty() ? "?" : function.file;
    return function.namesake == 1 ? file : file + " (" + std::to_string(function.namesake) + ')';
}

} // namespace

RoutineNames::RoutineNames(const Snapshot& snapshot, std::size_t length) {
    Block modules, files, functions;
    for (const Snapshot::Module& module : snapshot.modules)
        modules.add({modules.next(), module.label, module.path, module.buildId});

    std::vector<std::string> names;
    std::map<std::pair<std::uint32_t, std::string>, unsigned> cutNames;
    std::map<std::string, unsigned> uses;
    for (const auto& [module, function] : snapshot.routines) {
        std::string& name = names.emplace_back(oneLine(function.name));
        if (length && name.size() >= length) {
            name.resize(length);
            if (const unsigned count = ++cutNames[{module, name}]; count > 1)
                name.append("~").append(std::to_string(count));
        }
        ++uses[routines.emplace_back(snapshot.modules[module].label + ':' + name)];
    }
    for (std::size_t index = 0; index < routines.size(); ++index) {
        const auto& [module, function] = snapshot.routines[index];
        const auto hasLabel = [&label = snapshot.modules[module].label](const auto& other) {
            return other.label == label;
        };
        if (!function.namesake && uses[routines[index]] == 1 && std::ranges::count_if(snapshot.modules, hasLabel) == 1)
            continue;
        const std::size_t file = function.namesake ? files.add({files.next(), sourceOf(function)}) : 0;
        const std::size_t number = functions.add({std::to_string(module + 1), names[index], std::to_string(file)});
        routines[index].append(" #").append(std::to_string(number));
    }
    blocks = modules.named("Modules") + files.named("Files") + functions.named("Functions");
}

std::string oneLine(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
    return line;
}

} // namespace capview::recorder
