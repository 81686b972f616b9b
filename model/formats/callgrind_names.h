#pragma once

#include "model/profile/call_graph.h"

#include <map>
#include <set>

namespace capview::callgrind {

/// The names in a callgrind file, where `(7) name` gives a name a number and `(7)` stands for it from then on.
class Names {
public:
    /// An object or a source file. Equal texts have the same address.
    using Place = const std::string*;

    struct Function {
        FunctionId id = kNoFunction;
        /// Whether this is `name'2` or deeper: a call made inside another call of the same function.
        bool isNested = false;
        Place object = nullptr, file = nullptr;
    };

    explicit Names(FunctionTable& functions) : functions_(functions) {}

    Place nowhere() { return place({}); }
    Place object(std::string_view text);
    Place file(std::string_view text);
    Function function(std::string_view text, Place object, Place file);
    /// The function of the same name in another place.
    Function moved(Function function, Place object, Place file);

    /// Whether a number that stands for nothing was used since the last call. It is read as `???`.
    bool takeUndefined() { return std::exchange(metUndefined_, false); }

    /// Some writers leave out a callee's place even when it is not the caller's. These two note where it is sure.
    void noteDefined(FunctionId function) { note(function, Defined); }
    void notePlaced(FunctionId function) { note(function, Placed); }
    /// Replaces each other function by the one defined function of its name. Returns whether any was replaced.
    bool correctGuessedPlaces(std::span<FunctionId> functions) const;

private:
    enum Knowledge : std::uint8_t { Guessed, Placed, Defined };
    /// Writers count their names up from one, so a plain array finds nearly all.
    template <typename Value>
    struct Numbered {
        std::vector<std::optional<Value>> small;
        std::map<std::uint64_t, std::optional<Value>> large;

        std::optional<Value>& operator[](std::uint64_t number) {
            if (number >= 1 << 21)
                return large[number];
            if (number >= small.size())
                small.resize(number + 1);
            return small[number];
        }
    };

    Place place(std::string_view text);
    template <typename Value, typename Make>
    Value& resolve(Numbered<Value>& numbered, std::string_view text, Value& unnumbered, Make make);
    void note(FunctionId function, Knowledge knowledge);

    FunctionTable& functions_;
    std::set<std::string, std::less<>> places_;
    Numbered<Place> objects_, files_;
    Numbered<Function> numberedFunctions_;
    std::vector<Knowledge> knowledge_;
    bool metUndefined_ = false;
};

} // namespace capview::callgrind
