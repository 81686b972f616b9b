#pragma once

#include "model/formats/v8/v8_profile.h"
#include "model/io/json_place.h"

namespace capview {

/// What V8 says of a function, in profiles of every kind.
struct V8CallFrame {
    std::string name, url;
    std::int64_t script = 0, line = -1, column = -1;

    /// `kProgramFunction` for V8's own root.
    FunctionId intern(FunctionTable& functions) const;
};

/// Fills a `V8Profile` from places in a JSON document.
class V8Parser {
public:
    explicit V8Parser(FunctionTable& functions);

    /// The object at this place is a profile, or a piece of one.
    void attach(JsonPlace& place);
    /// A trace keeps a piece's times and lines beside the piece.
    void attachTimes(JsonPlace& place);
    /// What has been read so far.
    V8Profile& profile() { return profile_; }
    /// Keeps the nodes that a cut-off file left open.
    void closeNodes();

private:
    struct OpenNode {
        V8Profile::Node node;
        V8CallFrame frame;
        std::vector<std::int64_t> children;
        std::vector<V8Profile::Ticks> ticks;
    };

    void attachNode(JsonPlace& node);
    void attachFrame(JsonPlace& frame);
    void closeNode();

    FunctionTable& functions_;
    V8Profile profile_;
    JsonPlace nestedNode_;
    std::vector<OpenNode> open_;
    V8Profile::Ticks ticks_;
};

} // namespace capview
