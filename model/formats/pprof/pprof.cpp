// pprof's profiles: their metrics, and their samples with labels.

#include "model/base/limits.h"
#include "model/formats/format.h"
#include "model/formats/pprof/pprof_locations.h"
#include "model/io/scan.h"
#include "model/io/whole_input.h"
#include "model/profile/stack_builder.h"
#include "model/text/units.h"

#include <QDateTime>

#include <algorithm>

namespace capview {
namespace {

using namespace pprof;

/// For a time, or for the samples that are taken by one.
Metric::Kind kindOfClock(std::string_view name) {
    const auto says = [&](std::string_view word) {
        return QString::fromUtf8(name).contains(QLatin1String(word), Qt::CaseInsensitive);
    };
    if (says("delay") || says("wait") || says("off_cpu") || says("off-cpu") || says("offcpu") || says("sleep") ||
        (says("lock") && !says("clock")))
        return Metric::Kind::Waiting;
    return says("cpu") || says("task-clock") ? Metric::Kind::Processor : Metric::Kind::Elapsed;
}

class Reader {
public:
    Reader(const Reading& reading, std::string_view bytes, StackBuilder& stacks)
        : profile_(reading.profile), file_(bytes, reading.progress, profile_.notices), stacks_(stacks) {}

    void read() {
        readMetrics();
        describeSampling();
        profile_.addSection({}, {});
        Locations locations(file_, profile_);
        file_.forEach(Sample, [&](std::string_view bytes) { readSample(bytes, locations); });
        addShareBases();
        readFacts();
        if (locations.hasDropped())
            profile_.notices.add("the frames that its drop_frames names are hidden, and their cost is their callers'");
        profile_.notices.addCountedDamage(file_.damaged, "damaged records are left out");
        profile_.notices.addCountedDamage(file_.missing,
                                          "names and locations that are not in the file are shown as ???");
    }

private:
    struct Column {
        int exponent = 0;
        /// The sizes of its values, whatever their sign: of all, and of those from the base of a difference.
        Cost all = 0, ofBase = 0;
        bool hasNegatives = false;
    };
    struct KnownLabels {
        LabelSetId id = kNoLabels;
        bool isOfBase = false;
    };

    void readMetrics() {
        for (const std::string_view bytes : file_.records(SampleType)) {
            const auto type = numbersOf(bytes);
            const std::string_view name = file_.text(type[1]), unit = file_.text(type[2]);
            const std::optional<int> exponent = nanosecondExponentOf(unit);
            profile_.addMetric({std::string(name), std::string(exponent ? "ns" : unit), 0,
                                exponent ? kindOfClock(name) : Metric::Kind::Unstated});
            columns_.push_back({exponent.value_or(0)});
        }
        if (profile_.metrics.empty())
            profile_.metrics = {{"samples", "count"}};
        const auto chosen = std::ranges::find(profile_.metrics, file_.text(file_.number(DefaultType)), &Metric::name);
        profile_.defaultMetric = std::min<std::size_t>(chosen - profile_.metrics.begin(), profile_.metrics.size() - 1);
    }

    /// A heap's or a lock's figures are scaled up from samples that the file does not count.
    void describeSampling() {
        std::vector<Metric>& metrics = profile_.metrics;
        const auto counter = std::ranges::find_if(metrics, [](const Metric& metric) {
            return metric.name == "samples" || metric.name == "sample" || metric.name == "cpu-samples";
        });
        const auto clock = std::ranges::find_if(metrics, &Metric::isTime);
        // Where several clocks are sampled, nothing says which of them the samples are of.
        const bool countsAll = counter != metrics.end() && std::ranges::count_if(metrics, &Metric::isTime) <= 1;
        for (Metric& metric : metrics) {
            if (counter != metrics.end() || file_.number(Period) > 1)
                metric.method = Metric::Method::Sampled;
            if (counter != metrics.end() && (&metric == &*counter || (countsAll && metric.isTime())))
                metric.sampleCounts = counter - metrics.begin();
        }
        if (counter == metrics.end())
            return;
        if (clock != metrics.end())
            counter->kind = clock->kind;
        for (const std::string_view bytes : file_.records(PeriodType))
            if (const auto type = numbersOf(bytes); nanosecondExponentOf(file_.text(type[2])))
                counter->kind = kindOfClock(file_.text(type[1]));
    }

    /// A label is a text or a number, and some numbers are the time of their sample.
    void readLabel(std::string_view bytes, Time& time) {
        const auto [none, key, text, number, unit, unused, alsoUnused] = numbersOf(bytes);
        const std::string_view name = file_.text(key);
        const std::optional<int> exponent = name.ends_with("_ns") ? 0 : nanosecondExponentOf(file_.text(unit));
        if (text == 0 && exponent && (name == "time" || contains(name, "timestamp")))
            time = shifted(static_cast<Time>(number), *exponent);
        else
            labels_.insert(labels_.end(), {key, text, number});
    }

    KnownLabels knownLabels() {
        if (labels_.empty())
            return {};
        const auto [found, isNew] = labelSets_.try_emplace(labels_);
        if (isNew) {
            Labels labels;
            for (auto label = labels_.begin(); label != labels_.end(); label += 3)
                labels.emplace_back(file_.text(label[0]), label[1] != 0
                                                              ? std::string(file_.text(label[1]))
                                                              : std::to_string(static_cast<std::int64_t>(label[2])));
            found->second.isOfBase = std::ranges::count(labels, Labels::value_type("pprof::base", "true")) > 0;
            found->second.id = profile_.labels.intern(std::move(labels));
        }
        return found->second;
    }

    void readSample(std::string_view bytes, Locations& locations) {
        constexpr int kLabel = 3;
        ids_.clear();
        values_.clear();
        labels_.clear();
        Time time = kUnknown;
        for (Message message(bytes.data(), bytes.size()); message.next();)
            if (message.tag() < kLabel)
                takeNumbers(message, message.tag() == 1 ? ids_ : values_);
            else if (message.tag() == kLabel && isBytes(message))
                readLabel(takeBytes(message), time);
            else
                message.skip();
        if (values_.size() != columns_.size()) {
            ++file_.damaged;
            return;
        }
        const KnownLabels labels = knownLabels();
        locations.resolve(ids_);
        stacks_.addStack(0, locations.functions(), locations.sites(), {time, labels.id});
        for (std::size_t metric = 0; metric < values_.size(); ++metric) {
            Column& column = columns_[metric];
            const Cost cost = shifted(static_cast<Cost>(values_[metric]), column.exponent);
            const Cost size = cost < 0 ? difference(0, cost) : cost;
            stacks_.addCost(metric, {cost});
            column.hasNegatives |= cost < 0;
            addTo(column.all, size);
            addTo(column.ofBase, labels.isOfBase ? size : 0);
        }
    }

    /// Gains and losses may cancel out. As in pprof, shares are then of the base or, if none is marked, of all changes.
    void addShareBases() {
        if (std::ranges::none_of(columns_, &Column::hasNegatives))
            return;
        for (const Column& column : columns_)
            profile_.sections.front().shareBases.push_back(column.ofBase > 0 ? column.ofBase : column.all);
    }

    void readFacts() {
        constexpr std::size_t kMostComments = 100;
        Facts& facts = profile_.dumps.back().facts;
        if (file_.number(TimeTaken) > 0) {
            const QDateTime taken = QDateTime::fromMSecsSinceEpoch(file_.number(TimeTaken) / 1'000'000).toUTC();
            facts.emplace_back("Taken", taken.toString(Qt::ISODate).toStdString());
            profile_.dumps.back().time = taken.toString("yyyy-MM-dd HH:mm:ss").toStdString();
        }
        if (file_.number(Duration) > 0)
            facts.emplace_back("Duration", formatCost(file_.number(Duration), {"", "ns"}));
        file_.forEach(PeriodType, [&](std::string_view bytes) {
            if (file_.number(Period) > 0)
                facts.emplace_back(
                    "Period", formatCount(file_.number(Period)).append(" ").append(file_.text(numbersOf(bytes)[2])));
        });
        for (std::size_t index = 0; index < std::min(file_.comments().size(), kMostComments); ++index)
            facts.emplace_back("Comment", file_.text(file_.comments()[index]));
    }

    Profile& profile_;
    File file_;
    StackBuilder& stacks_;
    std::vector<Column> columns_;
    std::vector<std::uint64_t> ids_, values_;
    std::vector<std::uint64_t> labels_; ///< Of one sample: a key, a text and a number for each.
    std::map<std::vector<std::uint64_t>, KnownLabels> labelSets_;
};

bool isValueType(Message type) {
    while (type.next()) {
        if (!isNumber(type) || type.tag() > 3)
            return false;
        type.skip();
    }
    return true;
}

/// The format has no signature, so each field of the head must be one that a profile can have.
bool recognises(std::string_view head) {
    constexpr std::size_t kConvincing = 100;
    std::size_t fields = 0;
    bool hasType = false;
    try {
        for (Message message(head.data(), head.size()); fields < kConvincing && message.next(); ++fields) {
            const std::uint32_t tag = message.tag();
            const bool holdsBytes = tag <= String || tag == PeriodType;
            if (tag >= FieldCount || (tag != Comment && !(holdsBytes ? isBytes(message) : isNumber(message))))
                return false;
            if (tag != SampleType && tag != PeriodType)
                message.skip();
            else if (isValueType(message.get_message()))
                hasType = true;
            else
                return false;
        }
    } catch (const protozero::exception&) {
        return hasType && fields > 1;
    }
    return (hasType && fields > 1) || (fields == kConvincing && contains(head, {"\0", 1}));
}

void read(const Reading& reading) {
    QByteArray bytes = wholeInput(reading.input, reading.source.path, limits::kPprofBytes, "GiB in a pprof file");
    StackBuilder stacks(reading.profile);
    try {
        Reader(reading, {bytes.constData(), static_cast<std::size_t>(bytes.size())}, stacks).read();
    } catch (const protozero::exception&) {
        throw Error("its list of metrics is damaged");
    }
    // Finishing a tree takes the most memory, so the file goes first.
    bytes.clear();
    stacks.finish();
    if (Section& section = reading.profile.sections.front(); section.sitePaths.size() == 0)
        addSitePathsOfTree(section, reading.profile.sites);
}

} // namespace

extern const Format kPprofFormat{"pprof", "pprof", recognises, read};

} // namespace capview
