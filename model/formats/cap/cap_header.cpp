#include "model/formats/cap/cap_header.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/io/scan.h"

#include <QDateTime>

#include <algorithm>

namespace capview::cap {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t kMostDecimals = 18;

/// `MM/DD/YYYY HH:MM:SS`, with its year first; empty if it is not that.
std::string timeOf(const std::string& title) {
    const QString text = QString::fromStdString(title);
    const QDate date = QDate::fromString(text.section(' ', 0, 0), "MM/dd/yyyy");
    const QTime time = QTime::fromString(text.section(' ', 1), Qt::ISODate);
    return date.isValid() && time.isValid() ? (date.toString(Qt::ISODate) + " " + time.toString()).toStdString() : "";
}

} // namespace

std::string simplified(std::string_view text) {
    std::string result;
    for (std::string_view word = takeWord(text); !word.empty(); word = takeWord(text))
        result.append(result.empty() ? "" : " ").append(word);
    return result;
}

Header::Header(Profile& profile, std::string_view title) : profile_(&profile) {
    const std::string text = simplified(title);
    const std::size_t dash = text.rfind(" - ");
    profile.dumps.emplace_back().program = text.substr(0, dash);
    if (dash != npos) {
        dump().title = text.substr(dash + 3);
        dump().time = timeOf(dump().title);
        dump().facts.emplace_back("Taken", dump().title);
    }
}

void Header::readFreeLine(std::string_view line) {
    constexpr std::size_t kMostFacts = 200;
    if (std::string_view rest = line; skipPrefix(rest, "All times are in")) {
        const std::string_view unit = takeWord(rest);
        exponent = nanosecondExponentOf(unit.substr(0, unit.find_first_of(".,;")));
    }
    skipPrefix(line, "Profiler routine's calibration times:");
    const std::size_t split = std::min(line.find(": "), line.find(" = "));
    if (split == npos || line.starts_with('('))
        return;
    const std::string label = simplified(line.substr(0, split));
    std::string_view value = trimmed(line.substr(split + 2));
    if (readFormatLine(label, value))
        return;
    if (dump().facts.size() < kMostFacts)
        dump().facts.emplace_back(label.ends_with("Calls") ? "Calibration, " + label : label, value);
    if (label == "Process" || label == "Restarts")
        dump().series.append(value).append("/");
    if (label == "Run")
        dump().run = value;
    else if (label == "Command")
        dump().process.command = value;
    else if (label == "Process")
        dump().process.id = parseInteger(takeWord(value)).value_or(0);
}

bool Header::readFormatLine(std::string_view label, std::string_view value) {
    Metric& metric = metrics_.front();
    if (label == kVersionLabel) {
        if (parseInteger<unsigned>(value) != kVersion)
            throw Error("this dump has version " + std::string(value) +
                        " of the format, and this CapView reads up to " + std::to_string(kVersion) +
                        ". Open it with a later CapView");
        hasBlocks = true;
    } else if (label == kPartLabel) {
        part = parseInteger<std::size_t>(takeWord(value)).value_or(0);
        parts = parseInteger<std::size_t>(takeLastWord(value)).value_or(0);
    } else if (label == "More dumps") {
        hasSequel = value != "no";
    } else if (label == "Notice") {
        profile_->notices.add(std::string(value));
    } else if (label == "Damage") {
        profile_->notices.addDamage(std::string(value));
    } else if (label == "Uncounted calls") {
        isZeroUncounted = true;
    } else if (label == "Metric") {
        metric.name = value;
    } else if (label == "Unit") {
        metric.unit = value;
    } else if (label == "Decimals") {
        exponent = metric.decimals =
            static_cast<int>(std::min(parseInteger<std::size_t>(value).value_or(0), kMostDecimals));
    } else {
        return false;
    }
    return true;
}

BlockReader Header::readerOf(std::string_view block) {
    if (block == "[Dump]")
        return std::bind_front(&Header::readDumpLine, this);
    return block == "[Metrics]" ? BlockReader(std::bind_front(&Header::readMetric, this)) : BlockReader();
}

void Header::readDumpLine(Cells& cells) {
    const std::string_view key = cells.raw();
    using Text = std::pair<std::string_view, std::string*>;
    for (const auto& [name, text] : {Text{"Program", &dump().program},
                                     {"Title", &dump().title},
                                     {"Time", &dump().time},
                                     {"Run", &dump().run},
                                     {"Series", &dump().series},
                                     {"Command", &dump().process.command},
                                     {"Sections", &profile_->sectionKind}})
        if (key == name)
            *text = cells.text();
    if (key == "Title") {
        // The first line's time is then only that of writing.
        std::erase_if(dump().facts, [](const auto& fact) { return fact.first == "Taken"; });
    } else if (key == "Fact") {
        std::string label = cells.text();
        dump().facts.emplace_back(std::move(label), cells.text());
    } else if (key == "Process" || key == "Parent") {
        (key == "Parent" ? dump().process.parent : dump().process.id) = cells.number();
    } else if (key == "Listed" || key == "Default") {
        (key == "Listed" ? listed_ : default_) = cells.below(limits::kMetrics + 1) - 1;
    } else if (key == "Incomplete" || key == "Peak") {
        (key == "Peak" ? dump().isPeak : dump().isIncomplete) = cells.below(2) == 1;
    } else if (key == "Threads") {
        threads = cells.below(limits::kSections + 1);
    }
}

void Header::readMetric(Cells& cells) {
    if (!std::exchange(hasMetricsBlock_, true))
        metrics_.clear();
    if (metrics_.size() == limits::kMetrics)
        limits::refuse(limits::kMetrics, "metrics");
    Metric& metric = metrics_.emplace_back();
    cells.check(cells.number() == std::ssize(metrics_));
    metric.name = cells.text();
    metric.unit = cells.text();
    metric.decimals = static_cast<int>(cells.below(kMostDecimals + 1));
    metric.kind = static_cast<Metric::Kind>(cells.oneOf(kKinds));
    metric.method = static_cast<Metric::Method>(cells.oneOf(kMethods));
    if (const std::size_t counts = cells.below(limits::kMetrics + 1); counts > 0)
        metric.sampleCounts = counts - 1;
    metric.memory = static_cast<Metric::Memory>(cells.oneOf(kMemories));
}

bool Header::joinMetrics(std::size_t earlierListed) {
    if (std::max(listed_, default_) >= metrics_.size()) {
        profile_->notices.addDamage("a dump speaks of a metric that it does not have");
        listed_ = default_ = 0;
    }
    const Metric& listed = metrics_[listed_];
    if (hasMetricsBlock_)
        exponent = listed.decimals + (listed.isTime() ? 3 : 0);
    std::vector<Metric>& all = profile_->metrics;
    if (profile_->sections.empty())
        all.clear();
    const std::size_t earlier = all.size();
    for (const Metric& metric : metrics_) {
        const auto fits = [&](std::size_t place) {
            return all[place].unit == metric.unit && all[place].decimals == metric.decimals &&
                   std::ranges::find(places, place) == places.end();
        };
        std::size_t place = 0;
        while (place < earlier && !(all[place].name == metric.name && fits(place)))
            ++place;
        // Programs name time differently.
        if (place == earlier && earlier > 0 && &metric == &listed) {
            place = earlierListed;
            if (!fits(place))
                return false;
        }
        places.push_back(place < earlier ? place : all.size());
        if (place == earlier)
            profile_->addMetric(metric);
    }
    for (std::size_t place = earlier; place < all.size(); ++place)
        if (std::optional<std::size_t>& counts = all[place].sampleCounts)
            counts = *counts < places.size() ? std::optional(places[*counts]) : std::nullopt;
    if (earlier == 0)
        profile_->defaultMetric = default_;
    return true;
}

} // namespace capview::cap
