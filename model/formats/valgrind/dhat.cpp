// Valgrind's DHAT in each of its modes, and the Rust crate dhat, which writes the same JSON.

#include "model/base/room.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/memory_metrics.h"
#include "model/formats/valgrind/valgrind_frames.h"
#include "model/io/json_reader.h"

#include <array>

namespace capview {
namespace {

using Memory = Metric::Memory;

/// The figures of a program point that can be summed. Its own greatest size cannot.
enum Figure : std::size_t { Bytes, Blocks, Peak, PeakBlocks, Leaked, LeakedBlocks, Read, Written, FigureCount };
constexpr std::array<std::string_view, FigureCount> kKeys{"tb", "tbk", "gb", "gbk", "eb", "ebk", "rb", "wb"};

struct Point {
    std::array<Cost, FigureCount> figures{};
    std::size_t framesEnd = 0;
};

class Reader {
public:
    explicit Reader(Profile& profile) : profile_(profile), frames_(profile) {}

    void read(Input& input) {
        std::string command;
        Dump& dump = profile_.dumps.emplace_back();
        JsonPlace root;
        root["mode"].into(mode_);
        root["bsu"].into(unit_);
        root["bksu"].into(blockUnit_);
        root["cmd"].into(command);
        root["pid"].onValue = [&](const JsonValue& value) { dump.process.id = std::max<Count>(value.integer(), 0); };
        // Version 1 has only the heap, and its own name for the points.
        attachPoints(root["pps"].entries("tb"));
        attachPoints(root["aps"].entries("tb"));
        root["ftbl"][kItems].onValue = [this, text = std::string()](const JsonValue& value) mutable {
            value.copyTo(text);
            table_.push_back(text == "[root]" ? kRootFrame : frames_.intern(text));
        };
        readJson(input, root, profile_.notices);
        describeCommand(dump, command);
        build(addMetrics());
    }

private:
    static constexpr ValgrindFrames::Id kRootFrame = ~0U;

    void attachPoints(JsonPlace& point) {
        point.onBegin = [this] {
            point_ = {};
            indices_.resize(points_.empty() ? 0 : points_.back().framesEnd);
        };
        for (std::size_t figure = 0; figure < FigureCount; ++figure)
            point[kKeys[figure]].onValue = [this, figure](const JsonValue& value) {
                badFigures_ += value.integer() < 0;
                point_.figures[figure] = std::max<Cost>(value.integer(), 0);
                isGiven_[figure] = true;
            };
        point["fs"][kItems].onValue = [this](const JsonValue& value) {
            append(indices_, std::min<std::uint64_t>(value.integer(), ~0U));
        };
        point.onEnd = [this] {
            point_.framesEnd = indices_.size();
            append(points_, point_);
        };
    }

    /// Returns the figure of each.
    std::vector<Figure> addMetrics() {
        std::vector<Figure> figures;
        const auto add = [&](Figure figure, Metric metric) {
            if (isGiven_[figure] || figure == Bytes) {
                figures.push_back(figure);
                profile_.addMetric(std::move(metric));
            }
        };
        if (mode_ == "copy") {
            add(Bytes, bytesMetric("copied", Memory::Copied, "Bytes copied by memcpy, strcpy and their like"));
            add(Blocks, {.name = "copies", .unit = "copies", .memory = Memory::Copied});
        } else if (unit_ != "bytes") {
            add(Bytes, {unit_, unit_});
            add(Blocks, {blockUnit_, blockUnit_});
        } else {
            add(Peak, heap::peak());
            add(Leaked, heap::leaked());
            add(Bytes, heap::bytes());
            add(Blocks, heap::blocks());
            add(PeakBlocks, blocksMetric("peak-blocks", Memory::Peak, "Blocks in use when the heap was largest"));
            add(LeakedBlocks, blocksMetric("leaked-blocks", Memory::Leaked, "Blocks that were not freed by the end"));
            add(Read, bytesMetric("read", Memory::Read, "Bytes read from the blocks that were allocated here"));
            add(Written,
                bytesMetric("written", Memory::Written, "Bytes written to the blocks that were allocated here"));
        }
        return figures;
    }

    void build(const std::vector<Figure>& figures) {
        SectionBuilder section({figures.size()});
        const ValgrindFrames::Id unknown = frames_.intern({});
        frames_.nameTheRest();
        Count missing = 0;
        std::size_t next = 0;
        for (const Point& point : points_) {
            limits::checkDepth(point.framesEnd - next);
            frames_.forgetStacks();
            ValgrindFrames::Stack stack = ValgrindFrames::kEmptyStack;
            for (; next < point.framesEnd; stopIfCancelled(++next)) {
                const bool isKnown = indices_[next] < table_.size();
                missing += !isKnown;
                if (const auto frame = isKnown ? table_[indices_[next]] : unknown; frame != kRootFrame)
                    stack = frames_.withCaller(stack, frame);
            }
            section.addSample(frames_.addStack(section, stack));
            for (std::size_t metric = 0; metric < figures.size(); ++metric)
                section.addCost(metric, point.figures[figures[metric]]);
        }
        profile_.sectionKind = "processes";
        section.finish(profile_.addSection({}, {}));
        profile_.notices.addCountedDamage(missing, "stack frames that are not in the file are shown as ???");
        profile_.notices.addCountedDamage(badFigures_, "figures that make no sense are left out");
    }

    Profile& profile_;
    ValgrindFrames frames_;
    std::string mode_, unit_ = "bytes", blockUnit_ = "blocks";
    std::array<bool, FigureCount> isGiven_{};
    Point point_;
    std::vector<Point> points_;
    std::vector<std::uint32_t> indices_; ///< Into `table_`, which comes last in the file.
    std::vector<ValgrindFrames::Id> table_;
    Count badFigures_ = 0;
};

bool recognises(std::string_view head) {
    return hasJsonPath(head, {"dhatFileVersion"});
}

} // namespace

extern const Format kDhatFormat{"dhat", "DHAT", recognises,
                                [](const Reading& reading) { Reader(reading.profile).read(reading.input); }};

} // namespace capview
