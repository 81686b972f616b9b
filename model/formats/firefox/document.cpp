#include "model/formats/firefox/document.h"

#include "model/base/limits.h"
#include "model/io/json_reader.h"
#include "model/io/whole_input.h"

#include <array>
#include <limits>
#include <utility>

namespace capview::firefox {
namespace {

constexpr double kNull = std::numeric_limits<double>::quiet_NaN();

double numberOf(const JsonValue& value) {
    if (const std::optional<Decimal> number = value.number())
        return number->exponent == 0 ? static_cast<double>(number->digits) : number->toDouble();
    std::string text;
    value.copyTo(text);
    return text == "true" ? 1 : kNull;
}

class PartsReader {
public:
    PartsReader(std::string_view head, Notices& notices) : notices_(notices) {
        root_.onBegin = [this] {
            limits::checkSections(parts_.size() + 1);
            open_.push_back(&parts_.emplace_back());
        };
        root_.onEnd = [this] { open_.resize(std::max<std::size_t>(open_.size() - 1, 1)); };
        root_["processes"].link(kItems, root_);
        attachMeta(root_["meta"]);
        attachLibraries(root_["libs"], [this]() -> Tables& { return part().shared; });
        attachTables(root_["shared"], [this]() -> Tables& { return part().shared; });
        attachThread(root_["threads"][kItems]);
        root_["counters"][kItems].onBegin = [this] { ++part().counters; };
        // The first raw profiles hold their libraries and their other processes as JSON inside strings. Where a thread
        // may be a string, the cores cannot share its columns.
        if (hasJsonPath(head, {"meta/preprocessedProfileVersion", "meta/categories", "libs/[]/codeId"}))
            return;
        root_["libs"].onValue = [this](const JsonValue& value) { keepQuoted(value, root_["libs"]); };
        root_["threads"][kItems].onValue = [this](const JsonValue& value) { keepQuoted(value, root_); };
    }

    std::deque<Part> read(Input& input) {
        readJson(input, root_, notices_);
        for (; !quoted_.empty(); quoted_.pop_front()) {
            Input inner(std::make_unique<MemorySource>(quoted_.front().text));
            open_ = {quoted_.front().part};
            readJson(inner, *quoted_.front().place, notices_);
        }
        takeRows();
        return std::move(parts_);
    }

private:
    using TablesGetter = std::function<Tables&()>;
    using Columns = std::vector<std::pair<std::string_view, Column*>>;
    struct Quoted {
        std::string text;
        const JsonPlace* place;
        Part* part;
    };
    struct Marker {
        std::string type;
        double size = 0;
        std::array<double, 2> stackAndTime{kNull, kNull};
        std::size_t cells = 0;
    };

    Part& part() { return *open_.back(); }
    Thread& thread() { return part().threads.back(); }

    void keepQuoted(const JsonValue& value, const JsonPlace& place) {
        std::string text;
        value.copyTo(text);
        if (text.starts_with('{') || text.starts_with('['))
            quoted_.push_back({std::move(text), &place, &part()});
    }

    /// Stores the members of an object in those of whatever `owner` gives at the time.
    template <typename Getter, typename Owner>
    static void attach(JsonPlace& place, const Getter& owner, std::string Owner::* member) {
        place.onValue = [=](const JsonValue& value) { value.copyTo(owner().*member); };
    }
    template <typename Getter, typename Owner>
    static void attach(JsonPlace& place, const Getter& owner, double Owner::* member) {
        place.onValue = [=](const JsonValue& value) { owner().*member = value.number() ? numberOf(value) : 0; };
    }

    void attachMeta(JsonPlace& meta) {
        const auto owner = [this]() -> Part& { return part(); };
        attach(meta["product"], owner, &Part::product);
        attach(meta["importedFrom"], owner, &Part::importer);
        attach(meta["oscpu"], owner, &Part::system);
        attach(meta["startTime"], owner, &Part::start);
        attach(meta["interval"], owner, &Part::interval);
        attach(meta["version"], owner, &Part::version);
        attach(meta["preprocessedProfileVersion"], owner, &Part::processedVersion);
        attach(meta["sampleUnits"]["threadCPUDelta"], owner, &Part::cpuUnit);
        attach(meta["sampleUnits"]["time"], owner, &Part::timeUnit);
    }

    static void attachLibraries(JsonPlace& list, const TablesGetter& tables) {
        JsonPlace& library = list[kItems];
        library.onBegin = [=] { tables().libraries.emplace_back(); };
        const auto owner = [=]() -> Library& { return tables().libraries.back(); };
        attach(library["name"], owner, &Library::name);
        attach(library["path"], owner, &Library::path);
        attach(library["breakpadId"], owner, &Library::breakpadId);
        attach(library["codeId"], owner, &Library::codeId);
        attach(library["start"], owner, &Library::start);
        attach(library["end"], owner, &Library::end);
        attach(library["offset"], owner, &Library::offset);
    }

    void attachThread(JsonPlace& place) {
        const auto owner = [this]() -> Thread& { return thread(); };
        place.onBegin = [this] {
            limits::checkSections(++threads_);
            part().threads.emplace_back();
        };
        attach(place["name"], owner, &Thread::name);
        attach(place["processName"], owner, &Thread::processName);
        attach(place["tid"], owner, &Thread::id);
        attach(place["pid"], owner, &Thread::processId);
        attachSamples(place["samples"], &Thread::samples);
        attachSamples(place["jsAllocations"], &Thread::scriptAllocations);
        attachSamples(place["nativeAllocations"], &Thread::nativeAllocations);
        attach(place["markers"]["length"], owner, &Thread::markers);
        attachMarker(place["markers"]["data"][kItems]);
        attachLibraries(place["libs"], [this]() -> Tables& { return thread().tables; });
        attachTables(place, [this]() -> Tables& { return thread().tables; });
    }

    /// In a raw profile, an allocation is a marker whose last cell has a thread of one sample.
    void attachMarker(JsonPlace& row) {
        row.onBegin = [this] { ++thread().markerRows; };
        JsonPlace& details = row[kItems];
        details.onBegin = [this] { marker_ = {}; };
        details["type"].into(marker_.type);
        details["size"].onValue = [this](const JsonValue& value) { marker_.size = numberOf(value); };
        details["stack"]["samples"]["data"][kItems][kItems].onValue = [this](const JsonValue& value) {
            if (marker_.cells < marker_.stackAndTime.size())
                marker_.stackAndTime[marker_.cells++] = numberOf(value);
        };
        details.onEnd = [this] {
            const bool isOfScript = marker_.type == "JS allocation";
            if (!isOfScript && marker_.type != "Native allocation")
                return;
            SampleTable& table = isOfScript ? thread().scriptAllocations : thread().nativeAllocations;
            table.stack.cells.push_back(marker_.stackAndTime[0]);
            table.time.cells.push_back(marker_.stackAndTime[1]);
            table.weight.cells.push_back(marker_.size);
            --thread().markerRows;
        };
    }

    void attachSamples(JsonPlace& place, SampleTable Thread::* member) {
        const auto owner = [this, member]() -> SampleTable& { return thread().*member; };
        attachTable(place, owner, [](SampleTable& table) -> Columns {
            return {{"stack", &table.stack},
                    {"time", &table.time},
                    {"timeDeltas", &table.timeDeltas},
                    {"weight", &table.weight},
                    {"duration", &table.weight}, // Before version 30.
                    {"threadCPUDelta", &table.cpuDelta}};
        });
        attach(place["weightType"], owner, &SampleTable::weightType);
    }

    void attachTables(JsonPlace& place, const TablesGetter& tables) {
        for (const char* key : {"stringArray", "stringTable"})
            place[key][kItems].onValue = [=](const JsonValue& value) { value.copyTo(tables().strings.emplace_back()); };
        attachTable(place["stackTable"], tables, [](Tables& all) -> Columns {
            return {{"frame", &all.stacks.frame},
                    {"prefix", &all.stacks.prefix},
                    {"prefixOffset", &all.stacks.prefixOffset}};
        });
        attachTable(place["frameTable"], tables, [](Tables& all) -> Columns {
            auto& table = all.frames;
            return {{"location", &table.location}, {"func", &table.function}, {"address", &table.address},
                    {"lib", &table.library},       {"line", &table.line},     {"inlineDepth", &table.inlineDepth},
                    {"flags", &table.flags}};
        });
        attachTable(place["funcTable"], tables, [](Tables& all) -> Columns {
            auto& table = all.functions;
            return {{"name", &table.name},     {"resource", &table.resource}, {"fileName", &table.fileName},
                    {"source", &table.source}, {"lineNumber", &table.line},   {"columnNumber", &table.column},
                    {"isJS", &table.isScript}, {"flags", &table.flags}};
        });
        attachTable(place["resourceTable"], tables, [](Tables& all) -> Columns {
            return {{"lib", &all.resources.library}, {"name", &all.resources.name}};
        });
        attachTable(place["sources"], tables, [](Tables& all) -> Columns { return {{"filename", &all.sourceFiles}}; });
    }

    /// A processed table has an array for each column. A raw one has rows, and a schema that may come after them.
    template <typename Getter, typename Owner = std::remove_reference_t<std::invoke_result_t<Getter>>>
    void attachTable(JsonPlace& table, const Getter& owner, std::type_identity_t<Columns (*)(Owner&)> columnsOf) {
        constexpr std::size_t kMostColumns = 32;
        table.onBegin = [=, this] {
            takeRows();
            columns_ = columnsOf(owner());
            places_.assign(columns_.size(), kUnknown);
        };
        Owner example;
        std::size_t index = 0;
        for (const auto& [key, unused] : columnsOf(example)) {
            table[key][kItems].onValue = [=, this](const JsonValue& value) {
                columns_[index].second->cells.push_back(numberOf(value));
            };
            table["schema"][key].onValue = [=, this](const JsonValue& value) { places_[index] = value.integer(); };
            ++index;
        }
        JsonPlace& row = table["data"][kItems];
        row.onBegin = [this] {
            ++rows_;
            cell_ = 0;
        };
        row[kItems].onValue = [this](const JsonValue& value) {
            if (cell_ == kMostColumns)
                return;
            byPlace_.resize(std::max(byPlace_.size(), cell_ + 1));
            std::vector<double>& cells = byPlace_[cell_++];
            if (cells.size() + 1 < rows_)
                cells.resize(rows_ - 1, kNull);
            cells.push_back(numberOf(value));
        };
        row[kItems].onBegin = [this] { cell_ += cell_ < kMostColumns; };
        table.onEnd = [this] { takeRows(); };
    }

    /// Gives the rows of the latest raw table to its columns.
    void takeRows() {
        for (std::size_t index = 0; index < columns_.size() && rows_ > 0; ++index) {
            if (places_[index] < 0 || places_[index] >= std::ssize(byPlace_))
                continue;
            columns_[index].second->cells = std::exchange(byPlace_[places_[index]], {});
            columns_[index].second->cells.resize(rows_, kNull);
        }
        byPlace_.clear();
        rows_ = 0;
    }

    Notices& notices_;
    JsonPlace root_;
    std::deque<Part> parts_;
    std::vector<Part*> open_;
    std::deque<Quoted> quoted_;
    std::size_t threads_ = 0;
    Marker marker_;

    // The table that is being read.
    Columns columns_;
    std::vector<std::int64_t> places_; ///< Of each column in a row.
    std::vector<std::vector<double>> byPlace_;
    std::size_t rows_ = 0, cell_ = 0;
};

} // namespace

std::deque<Part> readParts(Input& input, Notices& notices) {
    return PartsReader(input.head(), notices).read(input);
}

} // namespace capview::firefox
