#include "model/formats/jfr/events.h"

#include "model/io/json_reader.h"

#include <QDateTime>

#include <algorithm>

namespace capview::jfr {
namespace {

using enum Metric::Kind;

constexpr std::string_view kByBuffer = "Bytes allocated, estimated from the threads' allocation buffers";
constexpr EventType kTypes[] = {
    {"jdk.ExecutionSample", "", "samples", "samples", Processor, "Samples of threads that ran Java code"},
    {"jdk.CPUTimeSample", "samplingPeriod", "cpu", "ns", Processor, ""},
    {"jdk.NativeMethodSample", "", "native samples", "samples", Elapsed,
     "Samples of threads in native code, running or waiting"},
    {"jdk.ObjectAllocationSample", "weight", "allocated", "bytes", Bytes, "Bytes allocated, estimated from samples"},
    {"jdk.ObjectAllocationInNewTLAB", "tlabSize", "allocated by TLAB", "bytes", Bytes, kByBuffer},
    {"jdk.ObjectAllocationOutsideTLAB", "allocationSize", "allocated by TLAB", "bytes", Bytes, kByBuffer},
    {"jdk.JavaMonitorEnter", "duration", "lock wait", "ns", Waiting, "Waiting to enter a synchronized block"},
    {"jdk.ThreadPark", "duration", "parked", "ns", Waiting,
     "Waiting for a lock, queue or future of java.util.concurrent"},
    {"jdk.JavaMonitorWait", "duration", "object wait", "ns", Waiting, "Waiting in Object.wait"},
};

constexpr Cost kSecond = 1'000'000'000;

/// A plain number, or the nanoseconds of a duration such as `PT1M2.5S`. `kUnknown` for anything else.
Cost costOf(std::string_view text) {
    if (!skipPrefix(text, "PT"))
        return parseInteger(text).value_or(kUnknown);
    Cost sum = 0;
    for (const auto& [letter, seconds] : {std::pair{'H', 3600}, {'M', 60}, {'S', 1}}) {
        if (const std::size_t end = text.find(letter); end != std::string_view::npos) {
            const std::optional<Decimal> number = parseDecimal(text.substr(0, end));
            if (!number || number->digits < 0)
                return kUnknown;
            addTo(sum, multiplied(number->scaled(9), seconds));
            text.remove_prefix(end + 1);
        }
    }
    return sum;
}

/// As in Java's source: `[[B` is `byte[][]`, and `[Ljava/io/File;` is `java.io.File[]`.
std::string sourceNameOf(std::string_view type) {
    constexpr std::string_view kLetters = "BCDFIJSZ";
    constexpr std::string_view kPlainTypes[] = {"byte", "char", "double", "float", "int", "long", "short", "boolean"};
    std::string brackets;
    while (skipPrefix(type, "["))
        brackets += "[]";
    if (!brackets.empty() && type.size() == 1 && contains(kLetters, type))
        type = kPlainTypes[kLetters.find(type)];
    else if (!brackets.empty() && type.ends_with(';') && skipPrefix(type, "L"))
        type.remove_suffix(1);
    std::string name(type);
    std::ranges::replace(name, '/', '.');
    return name + brackets;
}

class EventsReader {
public:
    explicit EventsReader(Recording& events) : all_(events) {
        JsonPlace& event = root_["recording"]["events"][kItems];
        event.onBegin = [this] { fields_ = {}; };
        event.onEnd = [this] { add(); };
        event["type"].into(fields_.type);
        JsonPlace& values = event["values"];
        values["startTime"].into(fields_.time);
        values["stackTrace"]["truncated"].into(fields_.truncated);
        for (const EventType& type : kTypes)
            values[type.field].onValue = [this, field = type.field](const JsonValue& value) {
                if (const std::size_t index = eventTypeOf(fields_.type);
                    index < std::size(kTypes) && kTypes[index].field == field)
                    value.copyTo(fields_.cost);
            };
        for (const char* key : {"sampledThread", "eventThread"}) {
            values[key]["osName"].into(fields_.systemName);
            values[key]["javaName"].into(fields_.thread.name);
            values[key]["osThreadId"].into(fields_.thread.id);
            values[key]["javaThreadId"].into(fields_.thread.javaId);
            values[key]["virtual"].into(fields_.isVirtual);
        }
        for (const char* key : {"objectClass", "monitorClass", "parkedClass"})
            values[key]["name"].into(fields_.className);
        values["pid"].into(all_.process.id);
        values["javaArguments"].into(all_.process.command);
        values["jvmVersion"].into(all_.machine);
    }

    void read(Input& input) {
        readJson(input, root_, all_.notices);
        all_.notices.addCountedDamage(losses_, "the recorder lost events, because its buffers were full");
        all_.process.id = std::max<std::int64_t>(all_.process.id, 0);
    }

private:
    void add() {
        losses_ += fields_.type == "jdk.DataLoss";
        const std::size_t type = eventTypeOf(fields_.type);
        if (type == std::size(kTypes))
            return;
        all_.events.push_back(
            {timeOf(fields_.time), kTypes[type].field.empty() ? 1 : costOf(fields_.cost), threadIndex(),
             fields_.className.empty() ? kNoLabels : all_.labels.intern({{"class", sourceNameOf(fields_.className)}}),
             static_cast<std::uint8_t>(type), fields_.truncated == "true"});
    }

    /// There may be millions of virtual threads, so they count as one.
    std::uint32_t threadIndex() {
        Recording::Thread thread = fields_.isVirtual == "true" ? Recording::Thread{"virtual threads"} : fields_.thread;
        thread.name = thread.name.empty() ? fields_.systemName : thread.name;
        thread.id = std::max<std::int64_t>(thread.id, 0);
        const auto [found, isNew] = threads_.try_emplace(thread, all_.threads.size());
        if (isNew)
            all_.threads.push_back(thread);
        return found->second;
    }

    /// From `2024-01-31T23:59:59.123456789+01:00`. Qt reads no more than milliseconds, and takes long over it.
    Time timeOf(std::string text) {
        Cost fraction = 0;
        if (const std::size_t point = text.find('.'); point != std::string::npos) {
            const std::size_t size = text.find_first_not_of("0123456789", point + 1) - point;
            fraction = parseDecimal("0" + text.substr(point, size)).value_or(Decimal()).scaled(9);
            text.erase(point, size);
        }
        const auto [second, isNew] = seconds_.try_emplace(text);
        if (isNew) {
            const QDateTime moment = QDateTime::fromString(QString::fromStdString(text), Qt::ISODate);
            second->second = moment.isValid() ? multiplied(moment.toSecsSinceEpoch(), kSecond) : kUnknown;
        }
        Time time = second->second;
        addOrUnknown(time, fraction);
        return time;
    }

    struct Fields {
        std::string type, time, cost, truncated, systemName, isVirtual, className;
        Recording::Thread thread;
    };

    Recording& all_;
    JsonPlace root_;
    Fields fields_;
    std::map<Recording::Thread, std::uint32_t> threads_;
    std::map<std::string, Time> seconds_;
    Count losses_ = 0;
};

} // namespace

std::span<const EventType> eventTypes() {
    return kTypes;
}

std::size_t eventTypeOf(std::string_view name) {
    return std::ranges::find(kTypes, name, &EventType::name) - std::begin(kTypes);
}

void readEvents(Input& input, Recording& events) {
    EventsReader(events).read(input);
}

} // namespace capview::jfr
