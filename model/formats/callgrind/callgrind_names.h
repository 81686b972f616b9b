#pragma once

#include "model/formats/callgrind/callgrind_batch.h"
#include "model/profile/call_graph.h"

#include <map>

namespace capview::callgrind {

/// The objects, source files and functions that a callgrind file's names stand for.
class Names {
public:
    /// An object or a source file. Equal texts are the same place.
    using Place = std::uint32_t;
    static constexpr Place kNowhere = 0;

    struct Function {
        FunctionId id = kNoFunction;
        /// Whether this is `name'2` or deeper: a call made inside another call of the same function.
        bool isNested = false;
        Place object = kNowhere, file = kNowhere;
    };

    Names(FunctionTable& functions, bool keepsContexts) : functions_(functions), keepsContexts_(keepsContexts) {
        place({});
    }

    std::string_view textOf(Place place) const { return textOfPlace_[place]; }

    Place object(const Name& name);
    Place file(const Name& name);
    Function function(const Name& name, Place object, Place file);
    /// Makes a call of `function` that follows soon quicker, if the place is guessed right.
    void expect(const Name& name, Place object, Place file) const;
    /// The function of the same name in another place.
    Function moved(Function function, Place object, Place file);

    /// Whether a number that stands for nothing was used since the last call. It is read as `???`.
    bool takeUndefined() { return std::exchange(metUndefined_, false); }

    /// Whether any name was followed by its callers', as in `f'g'h`.
    bool hasMetContexts() const { return hasMetContexts_; }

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
            constexpr std::size_t kMostSmall = 1 << 21, kFew = 1 << 14;
            if (number >= kMostSmall)
                return large[number];
            // Memory that is not touched costs nothing, whereas growing copies.
            if (number >= kFew)
                small.reserve(kMostSmall);
            if (number >= small.size())
                small.resize(number + 1);
            return small[number];
        }
    };

    Place place(std::string_view text);
    FunctionId intern(std::string_view name, Place object, Place file);
    template <typename Value, typename Make>
    Value& resolve(Numbered<Value>& numbered, const Name& name, Value& unnumbered, Make make);
    void note(FunctionId function, Knowledge knowledge);

    FunctionTable& functions_;
    std::map<std::string, Place, std::less<>> placeOfText_;
    std::vector<std::string_view> textOfPlace_;
    Numbered<Place> objects_, files_;
    Numbered<Function> numberedFunctions_;
    std::vector<Knowledge> knowledge_;
    bool keepsContexts_, hasMetContexts_ = false, metUndefined_ = false;
};

} // namespace capview::callgrind
