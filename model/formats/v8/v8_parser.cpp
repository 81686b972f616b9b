#include "model/formats/v8/v8_parser.h"

#include <QUrl>

namespace capview {

FunctionId V8CallFrame::intern(FunctionTable& functions) const {
    if (name == "(root)")
        return kProgramFunction;
    Position position;
    if (line >= 0)
        position = {static_cast<std::uint32_t>(line) + 1, column < 0 ? 0 : static_cast<std::uint32_t>(column) + 1};
    std::string shown = name.empty() ? "(anonymous)" : name;
    for (const std::uint32_t place : {position.line, position.column})
        if (name.empty() && place > 0 && !url.empty())
            shown += ":" + std::to_string(place);
    // Evaluated code has no address, so only its script's number tells it from other such code.
    if (url.empty() && (line >= 0 || name.empty()))
        position.column += static_cast<std::uint32_t>(script) << 16;

    const bool isLocal = url.starts_with("file:");
    const std::string file =
        isLocal ? QUrl::fromPercentEncoding(url.c_str() + (url.starts_with("file://") ? 7 : 5)).toStdString() : url;
    const std::string_view path = std::string_view(file).substr(0, file.find('?'));
    const FunctionId function =
        functions.intern(path.empty() ? path : functions.addModule(path), shown, file, position);
    if (!functions.has(function, Trait::Synthetic))
        functions.mark(function, Trait::Script);
    return function;
}

V8Parser::V8Parser(FunctionTable& functions) : functions_(functions) {
    attachNode(nestedNode_);
    nestedNode_.onBegin = [this] { open_.emplace_back(); };
    nestedNode_.onValue = [this](const JsonValue& value) { open_.back().children.push_back(value.integer()); };
}

void V8Parser::attachNode(JsonPlace& node) {
    node.onBegin = [this] { open_.assign(1, {}); };
    node.onEnd = [this] { closeNode(); };
    node["id"].onValue = [this](const JsonValue& value) { open_.back().node.id = value.integer(); };
    node["parent"].onValue = [this](const JsonValue& value) { open_.back().node.parent = value.integer(); };
    node["hitCount"].onValue = [this](const JsonValue& value) { open_.back().node.hits = value.integer(); };
    node["children"].link(kItems, nestedNode_);
    attachCallFrame(node, [this]() -> V8CallFrame& { return open_.back().frame; });

    JsonPlace& ticks = node["positionTicks"][kItems];
    ticks.onBegin = [this] { ticks_ = {}; };
    ticks["line"].into(ticks_.line);
    ticks["ticks"].into(ticks_.count);
    ticks.onEnd = [this] {
        if (ticks_.line > 0 && ticks_.count > 0)
            open_.back().ticks.push_back(ticks_);
    };
}

void V8Parser::attach(JsonPlace& place) {
    JsonPlace& node = place["nodes"].entries("id");
    attachNode(node);
    node.onDamage = [this] { open_.clear(); };
    attachNode(place["head"]);
    place["samples"][kItems].onValue = [this](const JsonValue& value) { profile_.samples.push_back(value.integer()); };
    attachTimes(place);
}

void V8Parser::attachTimes(JsonPlace& place) {
    place["startTime"].onValue = [this](const JsonValue& value) { profile_.start = value.number(); };
    place["lines"][kItems].onValue = [this](const JsonValue& value) { profile_.lines.push_back(value.integer()); };
    place["timeDeltas"][kItems].onValue = [this](const JsonValue& value) {
        profile_.gaps.push_back(value.number().value_or(Decimal()).scaled(3));
    };
}

void V8Parser::closeNode() {
    OpenNode& last = open_.back();
    last.node.function = last.frame.intern(functions_);
    // The oldest layout nests its nodes, and may leave their ids out.
    const std::int64_t id = last.node.id = last.node.id == kUnknown ? -1 - std::ssize(profile_.nodes) : last.node.id;
    for (const std::int64_t child : last.children)
        profile_.parentOfChild.emplace_back(child, id);
    for (const V8Profile::Ticks& ticks : last.ticks)
        profile_.ticks.push_back({id, ticks.line, ticks.count});
    profile_.nodes.push_back(last.node);
    open_.pop_back();
    if (!open_.empty())
        open_.back().children.push_back(id);
}

void V8Parser::closeNodes() {
    while (!open_.empty())
        closeNode();
}

} // namespace capview
